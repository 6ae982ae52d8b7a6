// A host may record a subagent's own delegations under that subagent as a session. They belong to its conversation.

/** Returns a function that gives the root conversation of a session, going by which session each agent reported to. */
export function rootFinder(
  records: readonly { session: string; agentId?: string | null | undefined }[],
): (session: string) => string {
  const parents = new Map(records.map(({ agentId, session }) => [agentId, session]));
  return (session) => {
    // A set is walked as it grows, and takes no id twice, so a damaged chain cannot loop.
    const chain = new Set([session]);
    for (const id of chain) chain.add(parents.get(id) ?? id);
    return [...chain].at(-1) ?? session;
  };
}
