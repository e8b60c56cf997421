import { ChatError } from "../../../src/chat/connect/failure.ts";
import type { Message } from "../../../src/chat/format/message.ts";
import type { Sender, Thread, Threads } from "../../../src/chat/connect/sender.ts";
import { crash, injected, type Process, stallOf } from "../process.ts";
import { SECOND } from "../scenario.ts";
import type { World } from "../world.ts";

const BOARD_CHANNEL = "101";

export type Chat = ReturnType<typeof createChat>;

const render = ({ title, blocks }: Message) =>
  [title, ...blocks.map((block) => ("text" in block ? block.text : ""))].join("\n");

/** A chat service that drops no repeats, so that every one of them shows. */
export function createChat(world: World) {
  const { random, scenario } = world;
  const threads: { name: string; messages: string[]; deleted: boolean }[] = [];
  const flat: string[] = [];
  const keys: string[] = [];

  function senderFor(process: Process): Sender {
    async function request<T>(what: string, key: string | null, effect: () => T): Promise<T> {
      await world.sleep(stallOf(world, process));
      if (process.dead) throw injected();
      const fault = world.strikes("delivery") && random.pick(["down", "limited", "reply lost"]);
      world.log(`chat ${what} from ${process.name}${fault ? `: ${fault}` : ""}`);
      if (fault === "limited") throw new ChatError({ kind: "wait", afterMs: random.pick([1, 40]) * SECOND });
      if (fault === "down") throw new ChatError({ kind: "retry", cause: injected().message });
      const result = effect();
      world.count("chat messages");
      if (key) keys.push(key);
      if (fault) throw new ChatError({ kind: "retry", cause: injected().message });
      if (world.strikes("crash")) crash(world, process, "after sending");
      return result;
    }

    function threadAt({ id }: Thread) {
      const thread = threads[Number(id)]!;
      if (thread.deleted) throw new ChatError({ kind: "gone", cause: injected().message });
      return thread;
    }

    const threaded: Threads = {
      async open({ channel, name, key, step, saveStep }) {
        const start = () => String(threads.push({ name, messages: [], deleted: false }) - 1);
        const id = step ?? (await request("open", key, start));
        await saveStep(id);
        return { channel, id, cardId: id, url: `https://chat.invalid/${id}` };
      },
      reply: (thread, part, { key }) =>
        request(`reply in ${thread.id}`, key, () => {
          if (random.chance(0.1) && world.strikes("delivery")) threadAt(thread).deleted = true;
          threadAt(thread).messages.push(render(part));
        }),
      editCard: (thread) => request("edit", null, () => void threadAt(thread)),
    };
    return {
      format: { limit: scenario.chatLimit, render },
      threads: scenario.flatChat ? null : threaded,
      send: (channel, part, { key }) =>
        request(`send to ${channel}`, key, () => {
          if (channel === BOARD_CHANNEL) flat.push(render(part));
        }),
    };
  }

  return {
    senderFor,
    /** The messages of each thread that was ever opened for a bulletin. */
    threadsOf: (id: string): string[][] =>
      scenario.flatChat
        ? [flat.filter((text) => text.split("\n")[0]!.includes(id))]
        : threads.filter(({ name }) => name.includes(id)).map(({ messages }) => messages),
    received: (deliveryKey: string) => keys.some((key) => key.startsWith(deliveryKey)),
    hasRepeats: () => new Set(keys).size < keys.length,
  };
}
