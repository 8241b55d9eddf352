const box = document.getElementById("find");
const calls = [...document.querySelectorAll(".call")];
const texts = calls.map((call) => call.textContent.toLowerCase());

function filter() {
  const words = box.value.toLowerCase().split(/\s+/);
  calls.forEach((call, index) => {
    call.hidden = !words.every((word) => texts[index].includes(word));
  });
  const shown = calls.filter((call) => !call.hidden).length;
  document.getElementById("found").textContent = box.value && `${shown} of ${calls.length} match.`;
}

function reveal(hash) {
  const call = document.getElementById(hash.slice(1));
  if (!call) return;
  box.value = "";
  filter();
  call.open = true;
}

if (box) {
  box.hidden = calls.length < 2;
  box.addEventListener("input", filter);
  addEventListener("click", (event) => event.target.hash && reveal(event.target.hash));
  reveal(location.hash);
}
