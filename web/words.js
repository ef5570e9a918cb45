// Every sentence that the page says, screen by screen.
//
// Juno's lessons are in learn/lessons.json, beside their moves. A `cause` is an error's message.

/** @typedef {Record<string, string | ((...given: any[]) => string)>} Words */

/** @type {(count: number, one: string, many: string) => string} */
const counted = (count, one, many) => (count === 1 ? `one ${one}` : `${count} ${many}`);
const boxes = (/** @type {number} */ count) => counted(count, "box", "boxes");
const games = (/** @type {number} */ count) => counted(count, "game", "games");
const list = (/** @type {unknown[]} */ items) => items.join(", ") || "none";
/** As in "You take" and "Lyra takes". */
const does = (/** @type {string} */ who, /** @type {string} */ verb) =>
  who === "You" ? verb : `${verb}s`;

/** @satisfies {Words} */
export const shell = {
  loading: "Loading…",
  notLoaded: (cause) => `The bots could not be loaded: ${cause}.`,
  downloading: (loaded, total) => `Loading the bot: ${loaded} of ${total} MB`,
  storageRefused: "This browser will not keep your games. To save them, choose Games, then Export.",
  copied: "Copied. Send it to a friend:",
  copyThis: "Copy this, and send it to a friend:",
  cancel: "Cancel",
  tryAgain: "Try again",
  failed: (cause) => `That did not work: ${cause}.`,
};

/** What went wrong, to end a sentence with. @satisfies {Words} */
export const causes = {
  noAnswer: "the server did not answer",
  refused: (status) => `the server refused, with the code ${status}`,
  lost: "the connection was lost",
  partMissing: "a part of the page did not load, so check your connection and reload",
  tooLarge: (megabytes) => `it is larger than ${megabytes} MB`,
  notABackup: "it is not a file that Export wrote, or it is cut short",
  laterBackup: "a later version of this page wrote it",
  badLink: "that link is damaged or cut short",
  badSize: "a board's size is written like 5x5, and runs from 1x1 to 9x9",
  noBot: "no bot here plays on this board",
  botGone: "it is no longer here",
  tooHard: "it is too hard to work out",
  missingFile: (file) => `this site lacks its file ${file}`,
  damagedFile: (file) => `this site's file ${file} is damaged`,
  otherPlayer: "it began under a player that this browser does not have",
  justBegun: "the game has just begun",
  closed: "the server has closed it",
  noSuchGame: "that link leads to no game, so ask for a new one",
};

/** How players are named. @satisfies {Words} */
export const names = {
  you: "You",
  friend: "Your friend",
  friendsCard: "Friend",
  stranger: "Your opponent",
  strangersCard: "Opponent",
  anyone: "a player",
  between: (level) => `The level ${level} bot`,
};

/** @satisfies {Words} */
export const play = {
  rules: "Take turns to join two dots: close a box to win it and go again, and most boxes wins.",
  showMe: "Show me how",
  against: (colour, other) => `You are ${colour}, against ${other}.`,
  watching: "This is someone else's game, which you can watch.",
  forTwo: "A game for two people.",
  kept: "The server keeps this game.",
  deleted: "That game was deleted.",

  yourMove: (again) => `Your move${again ? " again" : ""}.`,
  toMove: (who, again) => `${who} to move${again ? " again" : ""}.`,
  isMoving: (who, again) => `${who} is moving${again ? " again" : ""}…`,
  isLoading: (who, percent) => `Loading ${who}… ${percent}%`,
  waitingFor: (who) => `Waiting for ${who}.`,
  paused: "The game is paused.",
  drew: (who, line, taken) => `${who} drew ${line}${taken ? ` and took ${boxes(taken)}` : ""}.`,
  score: (blue, blues, red, reds) => `${blue} ${blues}, ${red} ${reds}.`,

  wins: (who) => `${who} ${does(who, "win")}`,
  draw: "A draw",
  result: (outcome, most, least, isYours) =>
    `${outcome}, ${most} to ${least}${isYours ? "!" : "."}`,
  resigned: (who, outcome) => `${who} resigned. ${outcome}.`,
  decided: (outcome) => `That is over half of the boxes, so ${outcome}.`,
  levelStays: (level) => `Your level stays at ${level}.`,
  levelMoves: (from, to) => `Your level ${to > from ? "rises" : "falls"} from ${from} to ${to}.`,
  unrated: (bot) => `Games against ${bot} do not change your level.`,
  rematch: "Rematch",

  isOver: "The game is over.",
  othersTurn: (who) => `It is ${who}'s turn.`,
  isDrawn: (line) => `${line} is already drawn.`,
  typo: "Name two dots, as in a1-b1, or type status.",
  tookBack: (line) => `Took back ${line}.`,
  noUndo: "There is no line to take back.",
  noHelp: "Against a person, there is no help until the game is over.",
  hint: (line) => `Try ${line}, the green line.`,
  thinking: "Thinking…",
  hintOutOfTurn: "You can have a hint when it is your move.",
  noHint: (cause) => `There is no hint: ${cause}.`,
  nothingToReview: "Draw some lines first, and then I can review them.",
  reviewing: "Looking over the game…",
  noReview: (cause) => `There is no review: ${cause}.`,
  willNotCount: (help) => `With ${help}, this game will not count towards your level.`,
  aHint: "a hint",
  aReview: "a review",
  anUndo: "an undo",
  goAhead: "Go ahead",
  alreadyWon: "You have won already, so play it out.",
  giveUp: "Give up this game?",
  yesResign: "Yes, resign",
  chains: (chains, loops, long) =>
    `Chains: ${list(chains)}. Loops: ${list(loops)}. Long chains so far: ${long}.`,

  lastLine: (lines) => `Last line: ${list(lines)}.`,
  drawnLines: (lines) => `Drawn: ${list(lines)}.`,
  freeLines: (lines) => `Free: ${list(lines)}.`,
  boxesOwned: (blue, red) =>
    `Boxes, by top left dot: Blue has ${list(blue)}. Red has ${list(red)}.`,
  boxesReady: (some) => `With three sides: ${list(some)}.`,

  cannotMove: (bot, cause) => `${bot} could not move: ${cause}.`,
  askingAgain: "Asking again…",
  botGone: (bot) => `The ${bot} of this game is no longer here.`,
  goOnWith: (bot) => `Go on with today's ${bot}`,
  boardGone: "No bot plays on this board any more.",
  newGame: "New game",

  playFirst: "Play your turn first, and then send the link.",
  sendLink: "Send your friend the link.",
  sendEnding: "Send your friend the link, to show how it ended.",
  copyLink: "Copy the link",
  linkShows: "It lets them see this game.",
  linkGives: (colour) => `They can play on as ${colour}.`,
  linkDamaged: "That link is damaged or cut short, so ask for it again. Your games are safe.",
  linkOld: "That link is old. This is the game as it stands now.",
  linkAhead: (lines) =>
    `That link has lines of yours that this browser has not seen: ${list(lines)}. Did you draw them in another?`,
  yesGoOn: "Yes, go on",
  linkDiffers:
    "That link shows this game going another way. Did one of you answer from two browsers?",
  useLink: "Use the link's game",
  bothKept: "The game as you had it is kept under Games.",
};

/** Why a game does not count, by its `help`. */
export const uncounted = {
  hint: "This game does not count towards your level, since you had a hint or a review.",
  undo: "This game does not count towards your level, since you took a line back.",
  coach: "This game does not count towards your level, since Juno was helping.",
  retry: "This game does not count towards your level, since it is a second try.",
  earlier: "This game does not count towards your level a second time.",
};

/**
 * What went wrong with a line. `mover` and `other` are as in "for you" and "for Lyra". Each has at
 * most 25 words.
 * @satisfies {Words}
 */
export const faults = {
  passed: ({ mover, offered }) =>
    `This line passes over ${boxes(offered)} that ${mover} could take.`,
  thirdSide: ({ other, gives }) =>
    `This line gives a box its third side, and so offers ${other} ${boxes(gives)}.`,
  longerChain: ({ other, gives, needed }) =>
    `This line offers ${other} ${boxes(gives)}, where the better one offers only ${boxes(needed)}.`,
  leftTooMany: ({ other, gives, needed }) =>
    `This line leaves ${other} ${boxes(gives)}, when leaving ${boxes(needed)} was enough.`,
  tookAll: ({ other, needed }) =>
    `Taking this box was a trap: leaving ${boxes(needed)} instead would force ${other} to move next.`,
  wrongOrder: () => "This line takes the boxes in the wrong order: another one had to come first.",
  control: ({ mover, other, probably, which }) =>
    `This line ${probably}leaves ${mover} to open the ${which} long chain, and the better one leaves that to ${other}.`,
  sameOpener: ({ mover, opener, cost, which }) =>
    `Either line leaves ${opener} to open the ${which} long chain, but the better one wins ${mover} ${counted(cost, "more box", "more boxes")}.`,
  fewerBoxes: ({ mover, cost }) =>
    `With best play to the end, this line costs ${mover} ${boxes(cost)}.`,
  laterCost: ({ other, probably }) =>
    `This line ${probably}turns the game towards ${other}, though that shows only later.`,
};

/** What to look for next time. @satisfies {Words} */
export const tips = {
  passed: "Before you draw, look for a box that has three sides.",
  thirdSide: "Look for a line that leaves every box with two sides at most.",
  longerChain: "When you must give boxes away, count each chain and open the shortest.",
  leftTooMany: "Take a chain up to its last two boxes, or a loop up to its last four.",
  tookAll: "Before you finish a chain, check what you would have to open next.",
  wrongOrder: "Take loose boxes first, and keep the end of a chain for last.",
  sacrifice: "Giving away a box or two can change who has to open a long chain.",
  pair: "Open a chain of two in the middle, so that it cannot be handed back.",
  count: (colour, parity) => `Count the long chains: ${colour} wants an ${parity} number.`,
  turns: "Count the safe lines and short chains left: whoever runs out must open a long one.",
  keepShort: "If you will have to open first, keep the chains short, or make loops.",
  makeLong: "If the other player will have to open first, make the chains long.",
  sizes: "Count the boxes in each chain, as well as the chains.",
};

/** @satisfies {Words} */
export const review = {
  turningPoint: (isProved) => `${isProved ? "The" : "Probably the"} move that lost the game`,
  mistake: (number, count, isProved) =>
    `${isProved ? "Mistake" : "Likely mistake"} ${number} of ${count}`,
  noTurningPoint: "No one move lost this game.",
  summary: "Your review",
  noMistakes: "I found no clear mistake in this game.",
  hadToOpen: (who) => `I found no clear mistake, but ${who} opened the first long chain.`,
  move: (number) => `Move ${number}`,
  looking: "Looking at both lines…",
  played: "After this line",
  better: "After the better line",
  mustOpen: (who) => `${who} must open`,
  showNumbers: "Show the numbers",
  hideNumbers: "Hide the numbers",
  lines: (number, line, better) => `Move ${number} was ${line}, and ${better} is better.`,
  provedScores: (who, now, best) =>
    `Proved: with best play, ${who} would end with ${boxes(now)}, and could have had ${best}.`,
  provedResult: (now, best) => `Proved: it turns a ${best} into a ${now}.`,
  provedScore: (who, now) => `Proved: with best play, ${who} would end with ${boxes(now)}.`,
  guess: (who, before, after) => `A guess: the chance for ${who} goes from ${before} to ${after}.`,
  graph: (who) => `The chance of winning for ${who}, move by move`,

  betterLine: "The better line",
  drawsSafe: (who) => `${who} ${does(who, "draw")} a safe line.`,
  takes: (who, taken) => `${who} ${does(who, "take")} ${boxes(taken)}.`,
  leaves: (who, left) => `${who} ${does(who, "leave")} ${boxes(left)}, to pass on the next move.`,
  gives: (who, given) => `${who} ${does(who, "give")} away ${boxes(given)}.`,
  sacrifices: (who, given) => `${who} ${does(who, "give")} away ${boxes(given)} on purpose.`,
  opens: (who, kind, size) => `${who} ${does(who, "open")} a ${kind} of ${size}.`,

  haveAnotherGo: "Have another go.",
  junoStops: (isProved) => (isProved ? "Juno: wait!" : "Juno: wait, this looks wrong."),
  sameAgain: "That is the line you drew before.",
  notThat: (isProved) => (isProved ? "Not that one." : "Probably not that one."),
  takeBack: "Take it back",
  playOn: "Play on",
  foundIt: "Yes, that is the better line.",
  looksFine: "I see nothing wrong with that line.",
  notChecked: (cause) => `That line could not be checked: ${cause}.`,
};

/** @satisfies {Words} */
export const setup = {
  start: (opponent) => `Play ${opponent}`,
  startForTwo: "Start",
  invite: "Invite a friend",
  seek: "Find an opponent",
  loadingBoard: "Loading…",
  noBoard: (cause) => `That board could not be loaded: ${cause}.`,
  between: (level, lower, upper) => `${level}, between ${lower} and ${upper}`,
  yourLevel: (level, count) => `Your level is ${level}, after ${games(count)}.`,
  graph: (from, to) => `Your level, game by game, from ${from} to ${to}`,
};

/** How each bot plays. */
export const ways = {
  missesBoxes: "Often misses a box that is there for the taking.",
  missesSome: "Spots most boxes, but now and then walks past one.",
  givesBoxes: "Never misses a box, but leaves easy ones for you.",
  opensAnything: "Plays safe while it can, then gives away too much.",
  takesAll: "Gives away as little as it can, but takes the bait.",
  doubleDeals: "Gives up two boxes to win a longer run.",
  plansAhead: "Plans the ending long before it comes.",
  seesFar: "Sees far ahead, and seldom lets a win go.",
  searches: "Thinks longer, and plays the ending perfectly.",
  Easy: "Takes some boxes, and otherwise draws anywhere.",
  Medium: "Takes every box, and plays safe while it can.",
  Hard: "Plays safe, then gives away as little as it can.",
};

/** @satisfies {Words} */
export const kept = {
  deleted: (count) => (count === 1 ? "Deleted." : `Deleted ${games(count)}.`),
  putBack: (count) => (count === 1 ? "Put it back" : "Put them back"),
  isBack: (count) => `Put back ${games(count)}.`,
  isBackUnkept: (count) => `Put back ${games(count)}, but only in this browser.`,
  stillPlaying: "Someone is playing this game with you: finish it, or resign.",
  invitationDeleted: "Deleted. Its link no longer works.",
  offerDeleted: "Your offer is withdrawn.",
  notDeleted: (cause) => `It is not deleted: ${cause}.`,
  imported: (count) => `Imported ${games(count)}, with the file's results and progress.`,
  notImported: (cause) => `That file cannot be imported: ${cause}.`,
  askToForget:
    "Delete your player? You give up your open live games, and your recovery code stops working. Finished games stay on the server, with nothing to tie them to you.",
  yesForget: "Yes, delete my player",
  forgotten:
    "The server has forgotten you. Your games are still in this list, and a new game will make a new player.",
  notForgotten: (cause) => `Your player is not deleted: ${cause}.`,
};

/** @satisfies {Words} */
export const analysis = {
  purpose: "Try out lines here, or open a game. The best few lines show their chance of winning.",
  best: (colour, line, value, isProved) =>
    `${isProved ? "Best" : "Probably best"} for ${colour} is ${line}: ${value}.`,
  chance: (percent) => `about a ${percent} chance of winning`,
  proved: (result) => `a sure ${result}`,
  score: (result, own, other) => `a ${result}, ${own} to ${other}`,
  full: "Every line is drawn. Step back to see the best lines.",
  noValues: (cause) => `The best lines are not known: ${cause}.`,
  editing: "Tap a line to draw it or rub it out. Tap a closed box to change whose it is.",
  linkDamaged: "That link is damaged or cut short.",
  notOpened: (cause) => `That cannot be opened: ${cause}.`,
  leftOut: (count, total, fault) => `Left out ${count} of ${total}, such as ${fault}.`,
  firstOnly: (count) => `These are the first ${count} games.`,
  assumed: "The 5x5 board was assumed.",
  goBack: "Back to the last board",
  board: (size, moves, when) => `${size}, ${counted(moves, "move", "moves")}, ${when}`,
  removed: "That board is deleted.",
  movesCopied: "Copied. Paste them under Open to see them again:",
  copyMoves: "Copy these moves:",
};

/** @satisfies {Words} */
export const learn = {
  notLoaded: "These could not be loaded. Check your connection, and choose them again.",
  badLink: "That link leads to nothing here.",
  puzzle: (number, isTodays) => `Puzzle ${number}${isTodays ? ", today's" : ""}.`,
  lead: (lead) =>
    `You are Blue, and ${lead ? `${Math.abs(lead)} ${lead > 0 ? "ahead" : "behind"}` : "level"}.`,
  boxes,
  show: (line) => `Draw ${line}, the green line.`,
  solved: "Solved!",
  solvedWithHelp: "I showed you the line, so it does not count yet. Come back to it later.",
  done: "You found the line.",
  playOut: "Play it out",
  playingOut: (needed) => `Play on, and beat me. You need ${boxes(needed)} in all.`,
  keepsWin: "That keeps the win.",
  won: "You have most of the boxes. Well played!",
  watch: (own, other) =>
    own === other ? "Watch: it ends in a draw." : `Watch: I win, ${other} to ${own}.`,
  cannotPlay: (cause) => `I cannot play this out: ${cause}.`,
};

/** @satisfies {Words} */
export const live = {
  seeking: "Looking for an opponent…",
  similarLevel: "It will be a person of about your level.",
  lookAround: "Look around meanwhile: the page will call you.",
  nobodyYet: "Nobody has come yet. You can go on waiting, or:",
  playBot: (bot) => `Play ${bot}, a bot of your level`,
  searchStopped: "This game has begun, so your search has stopped.",
  connecting: "Connecting…",
  waitingToJoin: (who) => `Waiting for ${who} to join.`,
  waitingToAccept: (who) => `Waiting for ${who} to accept.`,
  sendInvitation: "Send this link to a friend.",
  invitedElsewhere: "You made this invitation on another device.",
  lasts: (seconds) => `It lasts for ${span(seconds)}.`,
  stopWaiting: "Stop waiting",
  cannotJoin: (cause) => `You cannot join: ${cause}.`,
  hasBegun: "The game has begun.",
  clock: (seconds) => `Once you have both drawn a line, each move has ${seconds} seconds.`,
  timeLeft: (isFirst) => `Time left ${isFirst ? "to draw a first line" : "for this move"}`,
  callToBegin: "Your game has begun.",
  callToOpen: "Your game has begun. It is your move.",
  callToMove: "It is your move in a live game.",
  cutOff: (hasUnsent) =>
    `The connection is lost. ${hasUnsent ? "Your line is not sent yet. " : ""}Trying again…`,
  tooLate: "Your last line did not reach the server in time.",
  noLink: "There is no game to link to.",
  linkWatches: "It lets anyone watch.",

  noGame: "There is no game.",
  calledOff: "The game was called off, with no result.",
  neverMoved: (who) => `${who} drew no line in time, so there is no result.`,
  offerEnded: (isYours, isRematch, hasExpired) =>
    `${isYours ? "Your" : "This"} ${isRematch ? "offer of a rematch" : "invitation"} ${hasExpired ? "has expired" : "was withdrawn"}.`,
  outOfTime: (who, outcome) => `${who} ran out of time. ${outcome}.`,
  outOfTimeButWon: (who, outcome) => `${who} ran out of time, but had a sure win. ${outcome}.`,
  outOfTimeButSafe: (who, other) =>
    `${who} ran out of time, but ${other} could not have won. A draw.`,
  findAnother: "Find another opponent",
  inviteAgain: "Make a new invitation",

  offered: "You have offered a rematch.",
  wantsRematch: (who) => `${who} wants a rematch.`,
  declined: (who) => `${who} declined the rematch.`,
  noRematch: (cause) => `There is no rematch: ${cause}.`,

  notKept: (cause) => `This game is not kept on the server: ${cause}.`,
  noLongerKept: "This game is no longer kept on the server.",
  cannotSave: "The game cannot be saved. Trying again…",
  playUnkept: "Play on without saving",

  newPlayer: "Your earlier player is gone, so the server has made you a new one for this game.",
  getCode: "Get a recovery code",
  writeItDown: "Write it down, and keep it secret: whoever has it can play as you.",
  noPlayer: "This browser has no player yet. Play a game first.",
  noCode: (cause) => `There is no new code: ${cause}.`,
  typeCode: "Type your code first.",
  finishFirst: "First finish this browser's live game, or stop waiting for it.",
  wrongCode: "That code is not right. Check it, and use the latest that you made.",
  restored: "Welcome back. This browser now plays as your player.",
  notRestored: (cause) => `Your player is not restored: ${cause}.`,
};

function span(/** @type {number} */ seconds) {
  const [minutes, hours] = [Math.round(seconds / 60), Math.round(seconds / 3600)];
  if (seconds < 60) return "less than a minute";
  if (minutes < 120) return counted(minutes, "minute", "minutes");
  return hours < 48 ? `${hours} hours` : `${Math.round(hours / 24)} days`;
}

/** @satisfies {Words} */
export const offline = {
  impossible: "Offline use needs HTTPS, and a browser that allows it.",
  preparing: "Getting ready for offline use…",
  ready: "This site works offline.",
  readyOn: (board) => `This site works offline, on ${board} and the boards that you have played.`,
  failed: (cause) => `This site cannot be used offline yet: ${cause}.`,
  unfetched: (file) => `its file ${file} is missing, or did not arrive whole`,
  updated: "This site has been updated. Reload it when you like.",
};

/**
 * Each fills the element of index.html whose `data-note` names it.
 * @type {Record<string, string>}
 */
export const notes = {
  noGames: "No games yet. Each one is kept here from its first line.",
  keptHere:
    "Your games, results and progress are kept in this browser, which may clear them. Export saves them in one file, and Import adds such a file.",
  keptThere:
    "The server also keeps your live games and those against its bots, under a made-up name. It uses them to match players and to train bots.",
  serverKeeps:
    "The server keeps games, to match players and to train its bots. You can delete your player under Games.",
  sameScreen: "Take turns on this device.",
  byLink: "Send each other a link after every turn.",
  byInvitation: "Send one link, and see each other's lines at once.",
  stranger: "We will look for a person of about your level.",
  matchMe: "A bot that you should beat about half the time.",
  guarded: "Such a game does not count towards your level.",
  paste: "Paste moves such as a1-b1, a link, a game record or Little Golem's text.",
  pastedSize: "Its board, if it names none",
  whyCode:
    "A browser may forget your player: Safari does after a week away. A code brings back your level on the server and your open live games, here or on another device.",
  newCode: "A new code replaces any earlier one.",
  haveCode: "Have a code? Its player takes the place of this browser's.",
  keys: "Tap a line, or tap its two dots, or drag from one to the other. On the board, arrow keys choose a line and Enter draws it. In a game you can also type its dots, as in a1-b1, and “status” reads the board back.",
};

export const glossary = {
  Rules: play.rules,
  Box: "The square between four dots. It goes to whoever closes it, whoever drew the rest.",
  "Third side": "A line that leaves a box one side short, for the other player to take.",
  "Safe line": "A line that gives no box its third side.",
  Chain:
    "A run of boxes with two sides each. To open it is to draw a line in it. The other player can then take them all.",
  Pair: "A chain of two boxes. Open it in the middle, and it cannot be handed back.",
  "Long chain": "A chain of three boxes or more. Whoever is given one can always double-deal.",
  Loop: "A chain that closes on itself. It has at least four boxes.",
  "Double-cross": "One line that claims two boxes.",
  "Double-deal":
    "To leave a chain's last two boxes, or a loop's last four. The other player takes them, and must then open the next chain.",
  Control:
    "You have it when the other player must open the first long chain. Double-deals keep it, and it usually wins.",
  "Long chain rule":
    "Add the board's dots to its long chains, leaving out loops. Blue wants that sum even, and Red wants it odd. So on 5x5 and 3x3, Blue wants an even number of long chains.",
  Sacrifice: "To give away a box or two on purpose, most often to change that count.",
  "Drawing a line": notes.keys,
};
