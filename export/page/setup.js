// The form that chooses an opponent and a seat.

const FOR_LEARNERS = "juno";
const TWO_PEOPLE = "";
const SETTING = /^Level ([0-9.]+)$/;

const form = document.getElementById("setup");
const dial = form.querySelector("#dial");
let ladder = [];

/** Lists the bots, and chooses these where they are on offer. */
export function showChoices({ bots, scripted }, { opponent, seat = 0 }) {
  const ratings = bots.map((bot) => bot.elo);
  const range = [Math.min(...ratings), Math.max(...ratings)];
  form.querySelector("#ladder").replaceChildren(...bots.map((bot) => ratedChoice(bot, range)));
  const others = scripted.map((name) => plainChoice(name, name));
  form.querySelector("#others").replaceChildren(...others, plainChoice(TWO_PEOPLE, "Two people"));
  ladder = bots;
  dial.max = bots.length;
  form.querySelector("#between").hidden = bots.length < 2;

  const usual = bots.find(isForLearners) ?? bots[Math.floor(bots.length / 2)];
  dial.value = SETTING.exec(opponent)?.[1] ?? bots.indexOf(usual) + 1;
  followDial();
  if (opponent !== undefined) form.elements.opponent.value = opponent ?? TWO_PEOPLE;
  form.elements.seat.value = seat;
  showChosen();
}

/** Between two levels no button is checked, and the opponent has a name such as "Level 4.5". */
export function chosen() {
  const checked = form.querySelector("[name=opponent]:checked");
  const opponent = checked ? checked.value || null : `Level ${dial.value}`;
  return { opponent, seat: Number(form.elements.seat.value) };
}

function followDial() {
  const name = ladder[dial.valueAsNumber - 1]?.name;
  for (const button of form.elements.opponent) button.checked = button.value === name;
}

function showChosen() {
  const { opponent } = chosen();
  dial.value = ladder.findIndex((bot) => bot.name === opponent) + 1 || dial.value;
  const level = dial.valueAsNumber;
  const [lower, upper] = [Math.floor(level), Math.ceil(level)].map((at) => ladder[at - 1].name);
  dial.ariaValueText = `${level}, ${lower === upper ? lower : `between ${lower} and ${upper}`}`;
  form.querySelector("#setting").textContent = level;
  form.querySelector("#between").classList.toggle("chosen", SETTING.test(opponent));
  form.querySelector("#seats").disabled = opponent === null;
  form.querySelector("#start").textContent =
    `Start a game ${opponent ? `with ${opponent}` : "for two"}`;
}

form.addEventListener("change", showChosen);
dial.addEventListener("input", () => {
  followDial();
  showChosen();
});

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
