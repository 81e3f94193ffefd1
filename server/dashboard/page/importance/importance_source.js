// Where the section of importances gets its answers: from the server, or from a saved report.

import { fullResultsOf } from "../common/goal.js";
import { ApiError, call, isTransient, sessionPath } from "../server/api.js";

/** @import { Overview, Trial } from "../server/messages.js" */
/** @import { Importance, Pair } from "./importance_messages.js" */

/**
 * @typedef {object} Question
 * @property {Overview} overview
 * @property {string} metric
 * @property {string} trialId The user's choice. Empty: see `usualId`.
 * @property {string} usualId The front's member on show. Empty: the session's best trial.
 * @property {Pair} [pair] The variables of the contour. Unset: none is wanted.
 */

/**
 * @typedef {object} Answer
 * @property {Question} question
 * @property {Importance} [importance]
 * @property {string} [problem] Why there is no importance.
 * @property {Trial[]} [trials] For the contour, if the sample lacks one of its variables.
 */

/**
 * @typedef {object} ImportanceSource
 * @property {(question: Question | undefined) => void} want Unset: nothing is wanted now.
 * @property {(listener: (answer: Answer) => void) => void} listen
 * @property {boolean} isSaved If so, it has only the objectives, at one trial, with some contours.
 * @property {() => void} dispose
 */

// An answer costs the server about a second. After new results, the next one is asked for only
// after a pause, so that an open page keeps the server busy for at most a twentieth of the time.
// None of these times was tuned.
const PAUSE_MS = 15_000;
const PAUSE_PER_ANSWER = 20;
const RETRY_MS = 5000;
// A user who steps along the front asks only about the design at which they stop.
const SETTLE_MS = 250;
const MAX_CONTOUR_TRIALS = 300;
const UNSAVED = "the server was too busy for this objective when it made the report";

/** @param {Question} question */
const topicOf = ({ metric, trialId, pair }) => JSON.stringify([metric, trialId, pair]);

/** @param {Question} question */
const progressOf = ({ overview }) => overview.session.progress;

/** @param {Question} question */
const lacksVariable = ({ overview: { sample }, pair }) =>
  pair && [pair.x, pair.y].some((name) => !sample.variables.some((each) => each.name === name));

/**
 * @param {Question} question
 * @param {AbortSignal} signal
 * @returns {Promise<Answer>}
 */
async function fetchAnswer(question, signal) {
  const { overview, metric, trialId, usualId, pair } = question;
  const path = sessionPath(overview.session.id);
  const body = {
    metric,
    trialId: trialId || usualId || undefined,
    contours: pair ? [pair] : [],
    sessionUid: overview.session.uid,
  };
  /** @type {Importance} */
  const importance = await call(`${path}/importance`, { body, signal });
  if (!lacksVariable(question)) return { question, importance };
  const query = {
    filter: "state = completed AND stopped_early = false",
    orderBy: "id desc",
    pageSize: MAX_CONTOUR_TRIALS,
    omitResiduals: "true",
  };
  const { trials } = await call(`${path}/trials`, { query, signal });
  return { question, importance, trials };
}

/**
 * Asks the server, one question at a time.
 * @returns {ImportanceSource}
 */
export function liveImportances() {
  const lifetime = new AbortController();
  /** @type {(answer: Answer) => void} */
  let show = () => {};
  /** @type {Question | undefined} */
  let wanted;
  /** @type {{question: Question, failed: boolean, pauseEnd: number} | undefined} */
  let last;
  let asking = false;
  let timer = 0;

  /**
   * How long to wait before asking. Infinite if the last answer still holds.
   * @param {Question} question
   */
  function delayOf(question) {
    if (!last || isRetracted(last.question)) return 0;
    if (topicOf(question) !== topicOf(last.question)) return SETTLE_MS;
    const [now, then] = [question, last.question].map(progressOf);
    if (fullResultsOf(now) === fullResultsOf(then) && !last.failed) return Infinity;
    // The server of `natgrad run` would be gone after the pause.
    const justStopped = now.state !== then.state && now.state === "SESSION_STATE_STOPPED";
    return justStopped ? 0 : last.pauseEnd - performance.now();
  }

  /** @param {Question} question Whether it was asked before a result was retracted. */
  const isRetracted = (question) =>
    wanted !== undefined && progressOf(question).retracted !== progressOf(wanted).retracted;

  function schedule() {
    clearTimeout(timer);
    if (!wanted || asking || lifetime.signal.aborted) return;
    const delay = delayOf(wanted);
    if (delay < Infinity) timer = setTimeout(ask, delay);
  }

  async function ask() {
    const [question, start] = [wanted, performance.now()];
    if (!question || asking) return;
    asking = true;
    let [answer, failed] = [/** @type {Answer} */ ({ question }), false];
    try {
      answer = await fetchAnswer(question, lifetime.signal);
    } catch (error) {
      if (lifetime.signal.aborted) return;
      if (!(error instanceof ApiError)) throw error;
      answer.problem = error.violation?.description ?? error.message;
      failed = isTransient(error);
    }
    const end = performance.now();
    const pause = failed ? RETRY_MS : Math.max(PAUSE_MS, PAUSE_PER_ANSWER * (end - start));
    last = { question, failed, pauseEnd: end + pause };
    asking = false;
    if (!isRetracted(question)) show(answer);
    schedule();
  }

  return {
    isSaved: false,
    want(question) {
      wanted = question;
      schedule();
    },
    listen: (listener) => void (show = listener),
    dispose() {
      lifetime.abort();
      clearTimeout(timer);
    },
  };
}

/**
 * Answers from what a report holds.
 * @param {Importance[]} saved
 * @param {Trial[]} trials The report's completed trials.
 * @returns {ImportanceSource}
 */
export function savedImportances(saved, trials) {
  /** @type {(answer: Answer) => void} */
  let show = () => {};
  let topic = "";
  return {
    isSaved: true,
    want(question) {
      if (!question || topicOf(question) === topic) return;
      topic = topicOf(question);
      const importance = saved.find(({ metric }) => metric === question.metric);
      const others = lacksVariable(question) ? trials : undefined;
      queueMicrotask(() => show({ question, importance, problem: UNSAVED, trials: others }));
    },
    listen: (listener) => void (show = listener),
    dispose() {},
  };
}
