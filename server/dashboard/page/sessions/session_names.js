// Collects the user's names in a session, so that their short forms can be told apart.

import { optionLabels } from "../common/values.js";

/** @import { Overview, Spec } from "../server/messages.js" */

/** @param {Spec} spec */
export const goalNames = ({ objectives, constraints }) =>
  [...objectives, ...constraints].map(({ metric }) => metric);

/** @param {Overview} overview */
export const sessionNames = ({ session: { spec }, sample, attempts }) => [
  ...spec.parameters.flatMap((parameter) => [parameter.name, ...optionLabels(parameter)]),
  ...goalNames(spec),
  ...spec.rules,
  ...Object.keys(spec.derived),
  ...sample.metrics.map(({ name }) => name),
  ...attempts.map(({ worker }) => worker),
];
