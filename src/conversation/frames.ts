/** A stretch of a message that the host or an editor put between tags. */
export interface Frame {
  tag: string;
  /** What stands between the tag's name and its `>`. */
  attributes: string;
  body: string;
}

/**
 * Splits a message into frames and the text around them. `opening` is a global pattern that captures a tag's
 * name and its attributes. Not every host escapes a body, so a frame ends at its last closing tag before
 * the next frame opens, or else with the message.
 */
export function splitFrames(message: string, opening: RegExp): (Frame | string)[] {
  const pieces: (Frame | string)[] = [];
  const openingFrom = (from: number): RegExpExecArray | null => {
    opening.lastIndex = from;
    return opening.exec(message);
  };
  let done = 0;
  for (let match = openingFrom(0); match; ) {
    const [whole, tag = "", attributes = ""] = match;
    const [bodyAt, closing] = [match.index + whole.length, `</${tag}>`];
    pieces.push(message.slice(done, match.index));
    const firstClose = message.indexOf(closing, bodyAt);
    match = firstClose < 0 ? null : openingFrom(firstClose);
    const end = firstClose < 0 ? message.length : message.lastIndexOf(closing, match?.index);
    pieces.push({ tag, attributes, body: message.slice(bodyAt, end) });
    done = end + closing.length;
  }
  return [...pieces, message.slice(done)];
}

/** Returns the value of the first of these attributes that a frame has. */
export function attributeOf({ attributes }: Frame, ...names: string[]): string | undefined {
  const values = new Map(
    [...attributes.matchAll(/\s([\w-]+)="([^"]*)"/g)].map(([, name, value]) => [name, value]),
  );
  return names.map((name) => values.get(name)).find(Boolean);
}

/** The tags in which hosts, and the plugins that imitate them, put their own words beside the user's. */
export const REMINDER_TAGS: readonly string[] = [
  "system-reminder",
  "system_reminder",
  "system-instruction",
  "system_instruction",
];

const MOST_BLOCKS = 50;

/** Takes the blocks with these tags off both ends of a message. One in the middle is being quoted, and stays. */
export function withoutBlocks(message: string, tags: readonly string[]): string {
  let text = message;
  for (let before = "", round = 0; before.length !== text.length && round < MOST_BLOCKS; round++) {
    before = text;
    const trimmed = text.trim();
    if (!trimmed.startsWith("<") && !trimmed.endsWith(">")) break;
    // An opening block can have an id, which its closing tag repeats.
    const id = /^<[\w-]{1,40}( id="\w{1,64}")>/.exec(trimmed)?.[1] ?? "";
    for (const tag of tags) {
      const [open, close] = [`<${tag}${id}>`, `</${tag}${id}>`];
      const closeAt = trimmed.startsWith(open) ? trimmed.indexOf(close) : -1;
      const openAt = trimmed.endsWith(close) ? trimmed.lastIndexOf(`\n${open}`) : -1;
      if (closeAt >= 0) text = trimmed.slice(closeAt + close.length);
      else if (openAt >= 0) text = text.slice(0, text.lastIndexOf(`\n${open}`));
    }
  }
  return text;
}
