import { chatCouriers } from "../../../src/chat/couriers.ts";
import { digestChore } from "../../../src/chat/alerts/digest.ts";
import { pruneChore } from "../../../src/delivery/run-worker.ts";
import type { Courier } from "../../../src/delivery/courier.ts";
import { couriersFor } from "../../../src/delivery/wake-courier.ts";
import { createWorker } from "../../../src/delivery/worker.ts";
import { HEARTBEAT_MS } from "../../../src/store/workers.ts";
import { isDue } from "../due.ts";
import { boardFor, injected, INJECTED, type Process } from "../process.ts";
import { AGENTS, SECOND } from "../scenario.ts";
import type { World } from "../world.ts";
import { createWaker, drawHabits, type Taken } from "./agents.ts";
import type { Chat } from "./chat.ts";

const WORK = ["deadline", "wake", "tell", "thread", "alert", "notify"];

/** The real worker and couriers, in gateways that come back some time after each crash. */
export function startGateways(world: World, chat: Chat) {
  const { random, scenario } = world;
  const habits = drawHabits(world);
  const shared = random.chance(0.5);
  const taken = new WeakMap<AbortSignal, Taken>();
  const running = new Set<{ pass(): Promise<unknown>; passing: boolean }>();
  let inHand = 0;
  let lookedAtMs = 0;

  const observed = (courier: Courier): Courier => ({
    ...courier,
    async scope(tx) {
      const scope = await courier.scope(tx);
      // A worker publishes whom it can wake, whether or not a wake is due.
      return scope && (scope.kinds.includes("wake") || isDue(world, scope.kinds)) ? scope : null;
    },
    async deliver(delivery, lease) {
      const { signal } = new AbortController();
      taken.set(signal, {
        step: world.step,
        paused: world.paused,
        retries: world.bulletins.map(({ retries }) => retries),
      });
      inHand += 1;
      try {
        return await courier.deliver(delivery, { ...lease, signal });
      } catch (error) {
        const expected = error.code === INJECTED || /taken this delivery over/.test(error.message);
        world.check(expected, "no surprise", () => error.stack);
        throw error;
      } finally {
        inHand -= 1;
        if (delivery.kind === "alert" && chat.received(delivery.key)) {
          world.bulletins[(delivery.bulletinSeq ?? 0) - 1]?.alerts.set(delivery.key, delivery.payload.reason);
        }
      }
    },
  });

  function boot(index: number): void {
    const process: Process = { name: `gateway ${index + 1}`, dead: false };
    const board = boardFor(world, process);
    const agents = AGENTS.filter((_, at) => shared || at % scenario.gateways === index);
    const waker = createWaker(world, process, agents, habits, (signal) => taken.get(signal)!);
    const sender = chat.senderFor(process);
    // Having a host is what makes the chat couriers take rows; the sender stands in for its channels.
    const chatting = chatCouriers(board, { host: () => Promise.reject(injected()) }, async () => sender);
    const worker = createWorker({
      board,
      role: "gateway",
      couriers: [...couriersFor(board, waker), ...chatting].map(observed),
      chores: [pruneChore(board), digestChore(board)],
      random: random.next,
      warn: (message) => process.dead || world.log(`${process.name} warns: ${message}`),
    });
    const gateway = { pass: worker.pass, passing: false };
    running.add(gateway);
    world.dirty = true;
    process.onCrash = () => {
      running.delete(gateway);
      world.after(random.pick([1, 5, 40, 200]) * SECOND, () => boot(index));
    };
  }

  for (let index = 0; index < scenario.gateways; index += 1) boot(index);
  return {
    msUntilHeartbeat: () =>
      inHand > 0 ? Math.max(SECOND, lookedAtMs + HEARTBEAT_MS - world.elapsedMs) : Infinity,
    tick(): void {
      world.dirty = false;
      const renews = inHand > 0 && world.elapsedMs - lookedAtMs >= HEARTBEAT_MS;
      if (!renews && !isDue(world, WORK)) return;
      lookedAtMs = world.elapsedMs;
      for (const gateway of running) {
        if (gateway.passing) {
          world.dirty = true;
          continue;
        }
        gateway.passing = true;
        world.start(0, async () => {
          await gateway.pass().catch((error) => {
            if (error.code !== INJECTED) throw error;
            world.dirty = true;
          });
          gateway.passing = false;
        });
      }
    },
  };
}
