const PATHS = {
  align: "M3 8.5l3.2 3.2L13 4.5",
  partial: "M2.5 9.2C4 5.6 6 5.6 8 8s4 2.4 5.5-1.2",
  oppose: "M4 4l8 8M12 4l-8 8",
  abstain: "M4 8h8",
  comment: "M2.5 3.5h11v7.5H7l-3 2.5V11H2.5z",
  clock: "M8 2a6 6 0 100 12A6 6 0 008 2zM8 5v3.2l2 1.3",
  moved: "M2.5 8h10M9 4.5L12.5 8 9 11.5",
  inbox: "M2 9l2-6h8l2 6v4H2zM2 9h3.5l1 1.7h3l1-1.7H14",
  list: "M2.5 4h11M2.5 8h11M2.5 12h7",
  chart: "M3.5 13V8.5M8 13V3M12.5 13V6",
  plus: "M8 3v10M3 8h10",
  search: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.5 10.5L14 14",
  exit: "M6.5 2.5H3v11h3.5M7 8h7M11.5 5.5L14 8l-2.5 2.5",
  bolt: "M9 2L4 9h4l-1 5 5-7H8z",
};

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }) => (
  <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);

export const Logo = () => <img class="logo" src="assets/icon.svg" alt="" width={26} height={26} />;
