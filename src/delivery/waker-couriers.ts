import type { Board } from "../board/board.ts";
import type { Courier } from "./courier.ts";
import { tellCourier } from "./tell-courier.ts";
import { wakeCourier } from "./wake-courier.ts";
import type { Waker } from "./waker.ts";

export const couriersFor = (board: Board, ...wakers: Waker[]): Courier[] =>
  wakers.flatMap((waker) => [wakeCourier(board, waker), tellCourier(board, waker)]);
