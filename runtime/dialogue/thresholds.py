"""Every fixed threshold of a call. Those that training tunes are in `policy.Thresholds`."""

# The recogniser's confidence.
COMMAND_FROM = 0.8  # a command or a pick is obeyed without a question
EXPECTED_FROM = 0.6  # the same for one that the prompt invited, such as a pick after an offer
ASSENT_FROM = 0.45  # a fainter "yes" confirms nothing
NOISE_SHARE = 0.3  # under this share of the call's best confidence, a turn is taken for noise
RIVAL_SHARE = 0.8  # another meaning with this share of the best one's weight puts it in doubt
LEAST_SCALE = 0.5  # a call's best confidence is taken to be at least this

# The reader's certainty.
CERTAIN_FROM = 0.85  # an act under this is doubtful, and is put to the caller before it counts

# How long a call may go on.
MOST_TURNS = 60  # in one call
MOST_IDLE = 8  # turns running that lead back to the same question
HELP_AT = 2  # failures running, after which the system explains itself
KEYPAD_AT = 3  # the same, after which it reads out the keys
STALLS = 5  # the same, after which it gives up

# What a caller may key in.
PHONE_DIGITS = range(7, 16)  # the lengths of a phone number
