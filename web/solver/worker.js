// The worker in which the solver runs, so that the page never waits for it.

import { answerCalls } from "../shell/remote.js";
import { bestPlay, lineValues } from "./proofs.js";

answerCalls({ bestPlay, lineValues });
