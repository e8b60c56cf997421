import { termSetOf } from "./terms.ts";

/** English words that say nothing of a subject. They are indexed, so that phrases can hold them. */
export const STOP_TERMS = termSetOf(`
  a about an and any are as at be been but by can could did do does for from had has have how i if
  in into is it its me my of on or our shall should so than that the their them then there these
  they this those to us was we were what when where whether which who why will with would you your
`);
