import type { Env } from "../../config/settings.ts";
import type { AnswerSchema, Reply } from "../consultation.ts";
import type { Output } from "../../config/agent-kinds/kind.ts";

export interface Setting {
  /** The folder that it may read: a real, absolute path. */
  folder: string;
  /** The folder of which that is a copy, if it is one. It must not be read. */
  original: string | undefined;
  /** An empty folder, which is removed afterwards. */
  scratch: string;
  /** The assistant's program, as it was found. */
  program: string;
  /** All that it is sent. */
  input: string;
  model: string | undefined;
  schema: AnswerSchema | null;
  env: Env;
  /** Writes a file outside both folders, at a path that may have folders of its own, and gives its path. */
  saveFile(name: string, text: string): Promise<string>;
  /** Runs the same program in `scratch`, to ask it about its own settings. */
  query(args: string[]): Promise<Output>;
}

export interface Launch {
  args: string[];
  cwd: string;
  env?: Env;
  /** A file that it writes as it runs, whose text `read` is given. */
  log?: string;
}

export interface Result extends Omit<Reply, "failure"> {
  /** In the assistant's own words. */
  error: string | undefined;
  /** The provider's HTTP status, if the assistant gives it apart from its words. */
  status?: number | undefined;
}

/** All that is particular to one assistant. The prompt goes to its standard input. */
export interface Driver {
  launch(setting: Setting): Launch | Promise<Launch>;
  read(output: Output, log: string): Result;
  /** For one that repeats a broken reply without end: whether this line of its output reports one. */
  reportsBrokenReply?(line: string): boolean;
}
