// Answers a job with the JavaScript runtime, in Node or in a browser.

export async function ask(loadBundle, ort, { directory, questions }) {
  const failure = (error) => ({ error: error.name, message: error.message });
  const bundle = await loadBundle(directory, ort).catch(failure);
  if (bundle.error) return bundle;
  const answers = [];
  for (const [bot, lines, lead, seed] of questions) {
    try {
      const line = await bundle.move(bot, lines, lead, seed?.big ? BigInt(seed.big) : seed);
      answers.push({ line, probs: [...(await bundle.probabilities(bot, lines, lead))] });
    } catch (error) {
      answers.push(failure(error));
    }
  }
  return { id: bundle.id, answers };
}
