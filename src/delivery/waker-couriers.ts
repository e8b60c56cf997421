import type { Board } from "../board/board.ts";
import type { Courier } from "./courier.ts";
import { tellCourier } from "./tell-courier.ts";
import { turnCourier } from "./turn-courier.ts";
import type { Waker } from "./waker.ts";

export const couriersFor = (board: Board, ...wakers: Waker[]): Courier[] =>
  wakers.flatMap((waker) => [turnCourier(board, waker), tellCourier(board, waker)]);
