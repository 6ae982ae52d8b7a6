// The words by which a report marks what matters. A language that is not listed is judged by layout and names alone.

/** Builds a pattern from English words, which must stand alone, and from words and signs that match anywhere. */
function cue(english: string, others: string): RegExp {
  return new RegExp(`\\b(?:${english})\\b|${others}`.replace(/\s*\n\s*/g, ""), "i");
}

const VERDICT_WORDS = `verdict|conclusions?|bottom line|tl;?dr|root cause|answer|overall|assessment|recommendation|
  decision|fazit|ergebnis|veredicto`;
const OTHER_VERDICT_WORDS = "conclusi[óo]n|conclusão|вывод|итог|вердикт|结论|結論|根本原因|判定|결론";

/** Matches a heading or a label under which a report gives its answer. */
export const VERDICT = cue(VERDICT_WORDS, OTHER_VERDICT_WORDS);

/** Matches a sentence that gives the answer without a label. */
export const VERDICT_SENTENCE = cue(
  `(?:root cause|verdict|answer|culprit)\\W{0,3} (?:is|was)|in (?:short|summary|conclusion)|I recommend|
  (?:ready|safe|unsafe) to (?:merge|ship|deploy|release)|do not (?:merge|ship|deploy|release)|LGTM|
  (?:should|must|can) ?not be (?:merged|shipped|deployed|released)|(?:failure|crash|bug|error) (?:is|was) caused by|
  (?:result|status|outcome)\\W{1,6}(?:pass(?:ed)?|fail(?:ed)?|blocked)|[1-9]\\d* (?:of \\d+ )?tests? fail(?:ed|s)?`,
  "总之|综上|要するに|結論(?:として|から)|原因[は是]|таким образом|причина (?:в|—) |결론적으로",
);

/** Matches a heading under which a report sums itself up. */
export const SUMMARY = cue(
  `summary|overview|takeaways?|key (?:findings?|points?|insights?|observations?)|recommend\\w+|next steps|
  zusammenfassung|resumen|resumo`,
  "résumé|резюме|рекомендаци|总结|摘要|概要|建议|まとめ|要約|요약",
);

/** Matches the label of a finding of the highest severity. */
export const SEVERE = cue(
  `critical(?![ -](?:files?|paths?|sections?))|blockers?|must[ -]fix|p0|high(?=\\W*$|\\W{0,3}[|\\]):])|
  (?:severity|priority|risk)\\W{1,6}high|high[ -](?:severity|priority|risk)|kritisch\\w*`,
  "🚨|🔴|crític|критич|严重|重大|致命|심각",
);

/** Matches a statement of harm that is severe whether or not its writer labels it so. */
export const HARM = cue(
  `security (?:hole|flaw)|(?:sql|command|shell) injection|remote code execution|auth\\w* bypass|data (?:loss|corruption)|
  (?:will|would|can) (?:wipe|destroy|corrupt)|datenverlust|sicherheitslücke`,
  "уязвимост|потер[яеию] данных|漏洞|数据丢失|脆弱性|データが失われ|취약점",
);

/** Matches a lesser finding or a warning. */
export const WARNING = cue(
  `severe|important|warning|caution|caveats?|pitfalls?|danger\\w*|risks?|vulnerab\\w+|breaking|bugs?|broken|crash\\w*|leaks?|
  silently|data loss|regression|warnung|achtung|advertencia|avertissement`,
  "⚠|❌|внимание|警告|风险|注意|경고",
);

/** Matches what a writer stresses: a small word in capitals, bold type within a sentence, or a label such as "Key insight:". */
export const STRESS =
  /\b(?:NOT?|NEVER|ONLY|MUST|ALL|YES|BEFORE|AFTER|WITHOUT)\b|[\p{L},`] \*\*[^*]{1,200}\*\*(?!:)|^\W{0,6}(?:Key \w+|Important|Note|Problem|The [Gg]ap)\W{0,2}:\W{1,4}\w/u;

/** Matches a statement of what was not found, not done or not checked. */
export const ABSENCE = cue(
  `(?:could|did|do|does|is|are|was|were|has|have|will|would|can)(?: \\W{0,2}not|n['’]t)|cannot|unable to|never|
  no (?:\\w+ ){0,3}(?:found|exists?|tests?)|there (?:is|are) \\W{0,2}no|none of|not (?:found|yet|\\w+ed)|missing|
  untested|unverified|nicht|keine?|no se|aucune?`,
  "не удалось|не найден|не провер|未找到|没有|无法|未能|ませんでした|見つから|未確認|못했|없습니다",
);

/** Matches the writer's own admission that a part of the task is open, or a request to the reader. */
export const LEFT_OPEN = cue(
  `(?:I|we) (?:(?:could|did|have|was|were|can)(?: not|n['’]t)|cannot|was unable|skipped|ha(?:d|ve) no access|ran out of)|
  let me know (?:whether|which)|need your|
  should I|shall I|do you want|would you (?:like|prefer)|please (?:confirm|decide|advise)|
  open questions?|not (?:done|verified|checked)`,
  "не удалось|не смог|уточните|未能|请确认|ませんでした|未検証|ご(?:判断|確認)ください|못했",
);

/** Matches a heading under which a report lists what it leaves open. */
export const LEFT_OPEN_HEADING = cue(
  "questions|limitations|caveats|unknowns|not (?:done|found|covered|verified|checked)|fragen|preguntas",
  "вопросы|ограничения|待确认|局限|質問|未解決|질문",
);

/** Matches a title over what a review liked, which asks nothing of the parent. */
export const PRAISE = cue("strengths|done well|positives?|what(?:'s| is) good", "优点|良い点|достоинства");

/** Matches the title of a fault that a review found, or of a list of them. */
export const FINDING = cue(
  "(?<!key )findings?|issues?|problems?|bugs?|high|medium|low|befunde?|hallazgos?",
  "проблем|замечани|问题|問題|指摘|문제",
);

/** Matches a title over numbered items whose order matters. */
export const PROCEDURE = cue(
  `steps?|flow|workflow|sequence|order|procedure|process|algorithm|lifecycle|pipeline|scenario|rollout|reproduc\\w+|
  how|happens|when|schritte|ablauf|pasos`,
  "étapes|шаги|порядок|步骤|流程|手順|流れ|단계|절차",
);

/** Matches a line that rates the finding above it. */
export const RATING = /^\W*(?:severity|priority|status)\W{0,2}:/i;

/** Matches the words with which a writer withdraws a finding. */
export const RETRACTION = cue(
  `false (?:positive|alarm)|not (?:actually |really )?an? (?:real |actual )?(?:issue|bug|problem)|non-issue|
  no (?:action|change|fix)s? (?:is |are )?(?:needed|required)|actually (?:fine|correct|safe)|I was wrong|disregard`,
  "误报|誤検知|ложное срабатывание",
);

/** Matches the talk with which a model announces its report, or says that it has looked. */
export const CHATTER = new RegExp(
  `^(?:(?:perfect|excellent|great|good|okay)[!.,]|now,? let me|let me|(?:now )?I (?:now )?have (?:all|enough|everything)|
  (?:now )?I (?:now )?have (?:\\w+ ){1,4}(?:picture|understanding)|here(?:'s| is| are) (?:my|the|a|what)\\b|
  (?:based on [^,]*, )?I(?:'ve| have) (?:\\w+ly )?(?:explored|traced|analy[sz]ed|completed my)\\b(?!.* and (?:found|it)))`.replace(
    /\n\s*/g,
    "",
  ),
  "i",
);

/** Matches a sentence that takes back a part of the one before it. */
export const OBJECTION =
  /^\W{0,2}(?:(?:however|but|yet|except|unless|actually|wait|aber|pero|mais)\b|но |однако|但|不过|しかし|ただし|하지만)/i;

/** Matches a sentence that means nothing without the one before it. */
export const BACK_REFERENCE =
  /^\W{0,2}(?:(?:this|that|these|those|it|they|both|so|then|otherwise|instead|therefore)\b|это|这|これ|それ)/i;

/** What is looked for in the middle of a huge report: verdicts, alarms, and the upper headings. */
export const LANDMARKS: readonly RegExp[] = [
  /verdict|conclusion|bottom line|root cause|вывод|结论|結論|결론/i,
  /CRITICAL|Critical|BLOCKER|FATAL|FAILED|⚠|严重/,
  /(?<![^\n])##? /,
];
