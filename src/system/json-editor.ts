import { type JSONPath, type Node, stripComments } from "jsonc-parser";
import { endOf, nodeAt, parse } from "./jsonc.ts";

const STRING_OR_COMMENT = /"(?:[^"\\]|\\.)*"|\/\/[^\r\n]*|\/\*[\s\S]*?\*\//g;

/**
 * Edits JSON, with or without comments, by splicing its text. `remove` undoes `append` to the byte, which
 * jsonc-parser's own `modify` does not: it reformats the lines around an edit.
 */
export class JsonEditor {
  text: string;
  #root: Node | undefined;
  readonly #lineEnd: string;
  readonly #indent: string;

  constructor({ text }: { text: string }) {
    this.#lineEnd = /\r\n|\n|\r/.exec(text)?.[0] ?? "\n";
    this.#indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const comments = text.trim() && text.trimEnd() + this.#lineEnd;
    this.text = stripComments(text).trim() === "" ? `${comments}{}${this.#lineEnd}` : text;
  }

  node(path: JSONPath): Node | undefined {
    this.#root ??= parse(this.text);
    return nodeAt(this.#root, path);
  }

  /** Sets a key of the object at `path`. */
  set(path: JSONPath, key: string, value: unknown): void {
    const present = this.node([...path, key]);
    if (present) this.#splice(present.offset, endOf(present), JSON.stringify(value));
    else this.append(path, value, key);
  }

  /** Adds a last member to the array at `path`, or with `key` to the object, laid out like its neighbours. */
  append(path: JSONPath, value: unknown, key?: string): void {
    const container = this.#existing(path);
    const last = container.children?.at(-1);
    const from = last ? endOf(last) : container.offset + 1;
    const tail = this.text.slice(from, endOf(container) - 1);
    const kept = tail.trimEnd();
    const comma = last && !stripComments(tail).includes(",") ? "," : "";
    const label = key === undefined ? "" : `${JSON.stringify(key)}:`;

    if (!kept.includes("//") && this.#isInline(container)) {
      this.#splice(from, from + kept.length, `${comma}${kept}${label}${JSON.stringify(value)}`);
      return;
    }
    const outer = this.#marginAt(container.offset);
    const newLine = this.#lineEnd + (last ? this.#marginAt(last.offset) : outer + this.#indent);
    const member = `${label && `${label} `}${JSON.stringify(value, null, this.#indent).replaceAll("\n", newLine)}`;
    const closing = last ? tail.slice(kept.length) : this.#lineEnd + outer;
    this.#splice(from, from + tail.length, `${comma}${kept}${newLine}${member}${closing}`);
  }

  /** Takes the value at `path` out of its container, with its key and its comma. For JSON without comments. */
  remove(path: JSONPath): void {
    const value = this.#existing(path);
    const member = value.parent?.type === "property" ? value.parent : value;
    const siblings = member.parent?.children ?? [];
    const [previous, next] = [-1, 1].map((step) => siblings[siblings.indexOf(member) + step]);
    if (previous) this.#splice(endOf(previous), endOf(member), "");
    else if (next) this.#splice(member.offset, next.offset, "");
    else this.fill(path.slice(0, -1), "");
  }

  /** Takes the key at `path` out of its object. Every comment stays, and a line that is left blank goes. */
  removeKeepingComments(path: JSONPath): void {
    const value = this.#existing(path);
    const member = value.parent ?? value;
    const object = this.#existing(path.slice(0, -1));
    const siblings = object.children ?? [];
    const [previous, next] = [-1, 1].map((step) => siblings[siblings.indexOf(member) + step]);
    const ownComma = this.#commaBetween(endOf(member), next?.offset ?? endOf(object));
    const earlierComma = previous && this.#commaBetween(endOf(previous), member.offset);
    const comments = (this.text.slice(member.offset, endOf(member)).match(STRING_OR_COMMENT) ?? [])
      .filter((token) => token.startsWith("/"))
      .map((comment) => (comment.startsWith("//") ? comment + this.#lineEnd : comment));

    // The text is cut from its end backwards, so that the earlier offsets stay true.
    if (ownComma !== undefined) this.#splice(ownComma, ownComma + 1, "");
    if (comments.length > 0) this.#splice(member.offset, endOf(member), comments.join(""));
    else this.#cut(member.offset, endOf(member));
    if (ownComma === undefined && earlierComma !== undefined)
      this.#splice(earlierComma, earlierComma + 1, "");
    if (this.blankInside(path.slice(0, -1))?.trim() === "") this.fill(path.slice(0, -1), "");
  }

  /** The space inside the container at `path`, if it has no members. */
  blankInside(path: JSONPath): string | undefined {
    const node = this.node(path);
    return node?.children?.length === 0 ? this.text.slice(node.offset + 1, endOf(node) - 1) : undefined;
  }

  /** Replaces all that is between the brackets of the container at `path`. */
  fill(path: JSONPath, inside: string): void {
    const node = this.#existing(path);
    this.#splice(node.offset + 1, endOf(node) - 1, inside);
  }

  #commaBetween(from: number, to: number): number | undefined {
    const gap = this.text.slice(from, to).replace(STRING_OR_COMMENT, (comment) => " ".repeat(comment.length));
    return gap.includes(",") ? from + gap.indexOf(",") : undefined;
  }

  /** Deletes a span with the spaces on one side of it, or its whole line if nothing else is on that. */
  #cut(from: number, to: number): void {
    let start = from;
    while (this.text[start - 1] === " " || this.text[start - 1] === "\t") start--;
    const [rest = "", lineEnd] = /^[ \t]*(\r\n|\n|\r)?/.exec(this.text.slice(to)) ?? [];
    const startsLine = /[\r\n]/.test(this.text[start - 1] ?? "");
    if (startsLine) this.#splice(lineEnd ? start : from, to + rest.length, "");
    else if (start === from && this.text[from - 1] === "{" && !lineEnd)
      this.#splice(from, to + rest.length, "");
    else this.#splice(start, to, "");
  }

  #isInline(container: Node): boolean {
    const last = container.children?.at(-1);
    if (last) return !/[\r\n]/.test(this.text.slice(container.offset, last.offset));
    return container.parent !== undefined && !/[\r\n]/.test(this.text.trim());
  }

  #marginAt(offset: number): string {
    const start = Math.max(this.text.lastIndexOf("\n", offset), this.text.lastIndexOf("\r", offset)) + 1;
    return /^[ \t]*/.exec(this.text.slice(start, offset))?.[0] ?? "";
  }

  #existing(path: JSONPath): Node {
    const node = this.node(path);
    if (!node) throw new Error(`There is no value at "${path.join(".")}".`);
    return node;
  }

  #splice(from: number, to: number, inserted: string): void {
    this.text = this.text.slice(0, from) + inserted + this.text.slice(to);
    this.#root = undefined;
  }
}
