// The form that chooses an opponent and a seat.

const FOR_LEARNERS = "juno";
const TWO_PEOPLE = "";

const form = document.getElementById("setup");

/** Lists the bots, and chooses these where they are on offer. */
export function showChoices({ bots, scripted }, { opponent, seat = 0 }) {
  const ratings = bots.map((bot) => bot.elo);
  const range = [Math.min(...ratings), Math.max(...ratings)];
  form.querySelector("#ladder").replaceChildren(...bots.map((bot) => ratedChoice(bot, range)));
  const others = scripted.map((name) => plainChoice(name, name));
  form.querySelector("#others").replaceChildren(...others, plainChoice(TWO_PEOPLE, "Two people"));

  const usual = bots.find(isForLearners) ?? bots[Math.floor(bots.length / 2)];
  form.elements.opponent.value = usual.name;
  if (opponent !== undefined) form.elements.opponent.value = opponent ?? TWO_PEOPLE;
  form.elements.seat.value = seat;
  showChosen();
}

export function chosen() {
  return { opponent: form.elements.opponent.value || null, seat: Number(form.elements.seat.value) };
}

function showChosen() {
  const { opponent } = chosen();
  form.querySelector("#seats").disabled = opponent === null;
  form.querySelector("#start").textContent =
    `Start a game ${opponent ? `with ${opponent}` : "for two"}`;
}

form.addEventListener("change", showChosen);

const isForLearners = (bot) => bot.name.toLowerCase() === FOR_LEARNERS;

function ratedChoice(bot, [lowest, highest]) {
  const choice = document.getElementById("bot").content.cloneNode(true);
  choice.querySelector("input").value = bot.name;
  choice.querySelector("input").ariaLabel =
    `${bot.name}, level ${bot.level}, rated ${Math.round(bot.elo)}. ${note(bot)}`.trim();
  const texts = { level: bot.level, name: bot.name, note: note(bot), elo: Math.round(bot.elo) };
  for (const [part, text] of Object.entries(texts))
    choice.querySelector(`.${part}`).textContent = text;
  const share = (bot.elo - lowest) / (highest - lowest || 1);
  choice.querySelector(".bar span").style.width = `${10 + 90 * share}%`;
  return choice;
}

function note(bot) {
  if (isForLearners(bot)) return "good to learn with";
  if (bot.target === "strongest") return "the toughest";
  const anchor = { easy: "Easy", medium: "Medium", hard: "Hard" }[bot.target];
  return anchor && bot.target_met ? `like ${anchor}` : "";
}

function plainChoice(value, text) {
  const label = document.createElement("label");
  const input = Object.assign(document.createElement("input"), {
    type: "radio",
    name: "opponent",
    value,
  });
  label.append(input, text);
  return label;
}
