"""Every fixed threshold of a call. Those that training tunes are in `policy.Thresholds`."""

# The recogniser's confidence.
COMMAND_FROM = 0.8  # a command or a pick is obeyed without a question
EXPECTED_FROM = 0.6  # the same for one that the prompt invited, such as a pick after an offer
ASSENT_FROM = 0.45  # a fainter "yes" confirms nothing
NOISE_SHARE = 0.3  # under this share of the call's best confidence, a turn is taken for noise
RIVAL_SHARE = 0.8  # another meaning with this share of the best one's weight puts it in doubt
RIVAL_CHANCE = 0.05  # the same for a pick, among chances: a wrong one costs as much as 20 checks
LEAST_SCALE = 0.5  # a call's best confidence is taken to be at least this
FAINT_SHARE = 0.45  # under this share of the call's best confidence, a value is faint
CLEAR_FROM = 0.9  # a value is clearly heard, and is never passed over
SUMS_TO_ONE = 1.02  # a list whose scores add up to no more holds chances, which may be added
LONG_LIST = 5  # transcripts, from which their agreement counts for more than their scores

# The belief's chance that the caller wants a value.
HIGH_FROM = 0.8  # what the caller said is accepted, and the search uses it
HIGH_IF_CLEAR = 0.5  # the same for a clear value, and for "don't care" where nothing is lost
HIGH_IF_FAINT = 0.9  # the same for a faint one
LOW_FROM = 0.2  # what the caller said is shown as LOW, and has to be put to them
GUESS_FROM = 0.5  # the same for a value from lower in the list
WORTH_ASKING = 0.05  # the policy may put a value to the caller
WORTH_A_TURN = 0.02  # a smaller risk to the offer is not asked about
FORGET_UNDER = 0.002  # a value is no longer kept as a candidate

# The order of questions barely changes a call's cost, so the actor has little preference. A
# question loses this much of its score, times how much less likely a wish is than the likeliest.
COURTESY = 25.0

# The reader's certainty.
CERTAIN_FROM = 0.85  # an act under this is doubtful, and is put to the caller before it counts
ANSWERED_FROM = 0.7  # the same for one of the shop's own answers, which changes nothing

# How long a call may go on.
TRIES = 3  # no question is put more often: callers hang up at the fourth
MOST_TURNS = 60  # in one call
MOST_IDLE = 8  # turns running that lead back to the same question
HELP_AT = 2  # failures running, after which the system explains itself
KEYPAD_AT = 3  # the same, after which it reads out the keys
STALLS = 5  # the same, after which it gives up

# What a caller may key in.
PHONE_DIGITS = range(7, 16)  # the lengths of a phone number
