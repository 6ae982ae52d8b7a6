// The words by which a report marks what matters. A language that is not listed is judged by layout and names alone.

/** Builds a pattern from English words, which must stand alone, and from words and signs that match anywhere. */
function cue(english: string, others: string): RegExp {
  return new RegExp(`\\b(?:${english})\\b|${others}`.replace(/\n\s*/g, ""), "i");
}

/** Matches a title under which a report gives its answer or sums itself up. */
export const SUMMARY = cue(
  `verdict|conclusions?|bottom line|tl;?dr|root cause|answer|overall|assessment|summary|takeaways?|recommend\\w+|
  key (?:findings?|points?|insights?|observations?)|fazit|zusammenfassung|resumen`,
  "résumé|conclusión|вывод|итог|вердикт|结论|結論|总结|まとめ|결론|요약",
);

/** Matches a sentence that gives the answer. */
export const VERDICT = cue(
  `(?:verdict|conclusion|bottom line|tl;?dr|root cause|answer)(?=\\**:|\\W{0,3} (?:is|was))|in (?:short|summary)|
  I recommend|(?:ready|safe|unsafe|not(?: be)?) (?:to )?(?:merged?|ship(?:ped)?|deploy(?:ed)?)(?=\\W*$| until| as)|LGTM|
  (?:result|status)\\W{1,6}(?:fail(?:ed)?|blocked)|[1-9]\\d{0,5} (?:tests? )?fail(?:ed|s|ing)?`,
  "вывод:|вердикт|结论|結論|原因[は是]|결론",
);

/** Matches the words with which a writer takes back what they said. */
export const CORRECTION = cue(
  `(?<![\\w,] )(?:correction|update|edit|erratum)(?=\\**:)|(?:I was|(?:my \\w+|above|that) (?:is|was)) (?:wrong|mistaken)|
  scratch that|disregard|I (?:misread|take (?:that|it|this) back|stand corrected)|turn(?:s|ed) out|contrary to (?:my|what I)|
  on (?:a )?(?:second|closer) (?:look|thought|inspection)|(?:actually|wait),|
  false alarm|(?:is|was) a false positive|korrektur`,
  "поправка|я ошиб|更正|误报|訂正|정정",
);

/** Matches the label of a finding of the highest severity, or a statement of such harm. */
export const SEVERE = cue(
  `(?<![a-z] )critical(?![ -](?:files?|paths?|sections?))|blockers?|must[ -]fix|p0|(?:severity|priority)\\W{1,6}high|
  high[ -](?:severity|priority|risk)|(?:sql|command|shell) injection|data (?:loss|corruption)`,
  "🚨|🔴|критич|уязвимост|严重|漏洞|重大|심각",
);

/** Matches a row of output, or of a table, that tells of a failure. */
export const FAILURE = /\b(?:FAIL(?:ED|URE)?|ERROR|FATAL|not ok|panic:)|[✗✕✘❌]/;

/** Matches a row of output, or of a table, that tells of a test that passed. */
export const PASS = /(?:^|\s)(?:PASS(?:ED)?|[✓✔])(?:[\s:]|$)|^\s{0,40}ok\s|\.\.\. ok$/;

/** Matches the writer's own admission that a part of the task is open, or a request to the reader. */
export const LEFT_OPEN = cue(
  `(?:I|we) (?:(?:could|did|have|was|were|can)(?: not|n['’]t)|cannot|was unable|skipped|ha(?:d|ve) no access)|
  should I|shall I|do you want|please (?:confirm|decide)|not (?:verified|checked)`,
  "не удалось|не смог|未能|请确认|ませんでした|未検証|못했",
);

/** Matches a warning, or a statement of what is not there, which the parent cannot infer from silence. */
export const WARNING = cue(
  `important|warning|caveats?|danger\\w*|risks?|vulnerab\\w+|breaking|bugs?|broken|crash\\w*|leaks?|silently|regression|
  (?:do|does|is|are|was|has|will)(?: \\W{0,2}not|n['’]t)|cannot|never|there (?:is|are) \\W{0,2}no|not found|missing`,
  "⚠|❌|внимание|не найден|警告|风险|注意|没有|경고",
);

/** Matches the talk with which a model announces its report. */
export const CHATTER =
  /^(?:(?:perfect|excellent|great|good)[!.,]|(?:now,? )?let me|(?:now )?I (?:now )?have (?:all|enough|everything|(?:\w+ ){1,3}(?:picture|understanding))|here(?:'s| is) (?:my|the|a)\b)/i;

/** Matches the start of a sentence that limits the one before it, or points back to it. */
export const SEQUEL =
  /^\W{0,2}(?:(?:however|but|yet|except|unless|otherwise|instead|on the other hand|this|that|it|they|aber|pero|mais)\b|но |однако|但|しかし|ただし|하지만)/i;
