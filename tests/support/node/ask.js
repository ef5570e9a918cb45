// Answers a job with the JavaScript runtime, in Node or in a browser.

export async function ask(runtime, ort, { directory, questions, calls = [] }) {
  const failure = (error) => ({ error: error.name, message: error.message });
  const bundle = directory ? await runtime.loadBundle(directory, ort).catch(failure) : {};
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
  const results = [];
  for (const [name, ...given] of calls) {
    const call = async () => (name in bundle ? bundle[name](...given) : runtime[name](...given));
    results.push(await call().catch(failure));
  }
  await bundle.release?.();
  return { id: bundle.id, answers, results };
}
