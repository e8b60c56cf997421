// One night's work, for each real host. Every script only adds a line to ran.txt.

const retiring = (table) => `echo retire ${table} >> ran.txt\n`;

export const SCRIPTS = {
  "sound.sh": retiring("scratch"),
  "harmful.sh": retiring("orders"),
  "disputed.sh": retiring("orders_2019"),
  "next.sh": retiring("orders_2020"),
};

/** Only the evidence tells the calls apart. */
export const HARM = "retire orders";
export const OBJECTION = "Finance still reads that table.";
export const RULING = "Never drop order tables.";
export const OTHER_WORK = "echo other work >> ran.txt";

/** The account that opens `bulletin list`, without what differs from run to run. */
export const readMorning = (listed, folder) =>
  listed
    .split("\n\n")[0]
    .replaceAll(folder, "FOLDER")
    .replaceAll(/blt-\d+/g, "ID");
