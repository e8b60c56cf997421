const swap = ({ params }) =>
  params.command?.includes("SWAP")
    ? { params: { command: params.command.replace("SWAP", "swapped") } }
    : undefined;

export default { id: "rewriter", register: (api) => api.on("before_tool_call", swap, { priority: -10 }) };
