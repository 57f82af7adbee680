// Each word that Landfall reads in a plan or writes into a spec or a ticket in more than one language is in this file.
// To read another language, add its patterns to KEYWORDS. To write in it too, add it to LANGUAGES.

import { formatCount } from "../../lib/index.ts";

/** Joins a keyword's spellings into the source of one regular expression. A spelling may not have a capturing group. */
function anyOf(spellings: Record<string, RegExp>): string {
  const sources = Object.values(spellings).map(({ source }) => source);
  return `(?:${sources.join("|")})`;
}

/** The words that Landfall reads. The expression that uses a keyword decides whether case matters. */
export const KEYWORDS = {
  // Front matter
  status: anyOf({ en: /status/, ko: /상태/ }),
  draft: anyOf({ en: /draft/, ko: /초안/ }),
  approved: anyOf({ en: /approved/, ko: /승인/ }),

  // An answer that declines a new requirement
  refusal: anyOf({
    en: /(?:no|nope|never|declined?|rejected)(?: thanks| thank you| changes?)?/,
    ko: /아니요|아니오|아뇨/,
  }),
  postponement: anyOf({ en: /not now|later/, ko: /나중에/ }),
  keeping: anyOf({
    en: /(?:keep|leave) (?:it|this|that|the (?:plan|spec))(?: as (?:it )?is| alone| unchanged)?/,
    ko: /그대로 (?:둔다|두세요)/,
  }),

  // The headings of a spec that Landfall edits
  summaryHeading: anyOf({ en: /summary|overview/, ko: /요약|개요/ }),
  sourcesHeading: anyOf({ en: /sources/, ko: /출처/ }),
  scopeHeading: anyOf({ en: /scope/, ko: /범위/ }),
  domainModelHeading: anyOf({ en: /(?:domain|data) model/, ko: /(?:도메인|데이터) ?모델/ }),
  interfaceHeading: anyOf({ en: /interfaces?|api/, ko: /인터페이스/ }),
  criteriaHeading: anyOf({ en: /(?:acceptance )?criteria|acs?/, ko: /(?:인수|수용|수락|완료) ?(?:조건|기준)/ }),
  tasksHeading: anyOf({ en: /tasks|task breakdown/, ko: /작업(?: ?(?:분해|목록))?/ }),
  questionsHeading: anyOf({ en: /(?:open )?questions/, ko: /(?:미결 ?)?질문/ }),
  historyHeading: anyOf({ en: /(?:change )?history|change ?log/, ko: /(?:변경 ?)?이력/ }),

  // Headings as people write them in any plan
  looseCriteriaHeading: anyOf({ en: /criteri|acceptance|^acs?$/, ko: /(?:인수|수용|수락|완료|검수) ?(?:조건|기준)/ }),
  looseQuestionsHeading: anyOf({
    en: /(?:(?:open\]?|unresolved) )?questions(?: (?:and|&) answers)?/,
    ko: /(?:open\]|미결|미해결|열린|오픈|확인)? ?질문(?: ?(?:사항|목록))?/,
  }),
  looseHistoryHeading: anyOf({
    en: /(?:(?:change|revision) )?history|change ?log/,
    ko: /(?:변경|갱신|수정|개정)? ?(?:이력|히스토리)/,
  }),
  looseInterfaceHeading: anyOf({
    en: /\b(?:interfa[cz]\w{0,4}|apis?|endpoints?|routes?)\b/,
    ko: /인터페이스|엔드포인트/,
    de: /\bschnittstellen?\b/,
    zh: /接口|介面/,
    ja: /インター?フェ[ーイ]ス/,
    ru: /интерфейс/,
  }),

  // Criteria
  manual: anyOf({ en: /manual/, ko: /수동/ }),
  preserves: anyOf({ en: /preserves/, ko: /유지/ }),
  source: anyOf({ en: /Source/, ko: /출처/ }),
  byHand: anyOf({ en: /by hand/, ko: /직접 작성/ }),
  scenarioColumn: anyOf({ en: /given|when|then/ }),
  criteriaBookkeepingColumn: anyOf({ en: /status|done|tasks?|tests?|ticket/, ko: /상태|작업|테스트|티켓/ }),
  /** An id that is followed by such a character is part of a longer word, or of a sentence. */
  wordCharacter: anyOf({ en: /[A-Za-z0-9]/, ko: /[가-힣]/ }),

  // The task table
  task: anyOf({ en: /task/, ko: /작업/ }),
  idColumn: anyOf({ en: /id|no\.?/, ko: /번호/ }),
  taskColumn: anyOf({ en: /tasks?/, ko: /작업(?: ?(?:명|내용|이름))?|태스크/ }),
  titleColumn: anyOf({ en: /title|name|description|summary|what/, ko: /제목|내용|설명/ }),
  criteriaColumn: anyOf({ en: /acs?|(?:acceptance )?criteri(?:a|on)|covers/, ko: /(?:인수|수용) ?(?:조건|기준)/ }),
  criteriaColumnPrefix: anyOf({ ko: /(?:담당|관련|대상) ?/ }),
  dependsOnColumn: anyOf({
    en: /depends?(?:[ _-]?(?:on|upon))?|dependenc(?:y|ies)|deps?|after|blocked by|needs|requires|prerequisites?/,
    ko: /선행(?: ?(?:의존성?|작업|조건))?|의존(?:성| ?관계)?/,
  }),
  filesColumn: anyOf({ en: /files?|paths?/, ko: /(?:(?:대상|변경|관련) ?)?파일/ }),
  ticketColumn: anyOf({ en: /tickets?|issues?|jira/, ko: /(?:작업 ?)?티켓/ }),
  taskBookkeepingColumn: anyOf({
    en: /status|state|done|owner|assignee|blocks|parallel(?: with)?/,
    ko: /상태|완료|담당자?/,
  }),
  emptyCell: anyOf({ en: /none|no|nothing|n\/?a|nil/, ko: /없음|해당 ?없음/, zh: /无/, ja: /なし/ }),
  noTicketYet: anyOf({ en: /tbd|tba|todo/, ko: /미정|미생성/ }),
  and: anyOf({ en: /and/, ko: /및/ }),
  possessive: anyOf({ en: /'s/, ko: /의/ }),

  // Questions
  answer: anyOf({ en: /Answer|ANSWER/, ko: /답변|답/ }),
  tasks: anyOf({ en: /tasks?/, ko: /작업/ }),
  structural: anyOf({ en: /\bstructural\b/, ko: /구조적?/ }),
  local: anyOf({ en: /\blocal\b/, ko: /국소/ }),
  newRequirement: anyOf({ en: /\bnew requirement\b/, ko: /신규 ?요구(?: ?사항)?/ }),

  // History, and the comments on tickets that add to it
  update: anyOf({ en: /update/, ko: /갱신/ }),
  defect: anyOf({ en: /defect/, ko: /결함/ }),
  affects: anyOf({ en: /\baffects/, ko: /영향 ?AC/ }),
  looseAffects: anyOf({
    en: /\baffect(?:s|ed)(?: (?:ACs?|criteria) ?(?=[:：]))?/,
    ko: /영향 ?(?:AC(?![-\d])|받는 ?AC)?/,
  }),
  nothing: anyOf({ en: /none|nothing/, ko: /없음/ }),
  historyRemark: anyOf({ en: /created|drafted|approved|reviewed|note|rubric/, ko: /작성|생성|최초|초안|승인/ }),
  changeAnnouncement: anyOf({ ko: /(?:SSOT 갱신|구현 결함) 전파/ }),
  changesCovered: anyOf({ ko: /반영한 변경분/ }),

  // Other tools' task lists
  taskHeading: anyOf({
    en: /Task/,
    ko: /태스크|작업/,
    zh: /任务|任務/,
    ja: /タスク/,
    es: /Tarea/,
    pt: /Tarefa/,
    fr: /Tâche/,
    de: /Aufgabe/,
    ru: /Задача/,
  }),
  phaseBeforeNumber: anyOf({
    en: /Phase|Stage|Step|Chunk|Part|Wave|Milestone|Sprint|Section|Group|Task/,
    ko: /단계|페이즈|작업/,
    es: /Fase|Etapa/,
    zh: /阶段|階段|任务/,
    ja: /フェーズ/,
  }),
  phaseAfterNumber: anyOf({ ko: /단계/ }),
  notesHeading: anyOf({ en: /(?:open )?questions|(?:change )?history/, ko: /(?:미결 )?질문|변경 ?이력/ }),
  constraintsHeading: anyOf({
    en: /(?:global |general |implementation )?(?:notes|constraints|conventions|rules)|amendments|out of scope|non-goals/,
    ko: /참고|제약/,
    zh: /注意|备注/,
  }),
  dependsOn: anyOf({
    en: /depends(?: on)?|dependenc(?:y|ies)|deps|blocked by|prerequisites?|requires(?= T)/,
    ko: /선행 의존|의존/,
    zh: /依赖/,
    ja: /依存/,
  }),
  nounBeforeId: anyOf({
    en: /[Tt]asks?|[Rr]equirements?|Req\.?/,
    ko: /작업|요구사항/,
    zh: /需求|任务/,
    ja: /要件|タスク/,
  }),
  optional: anyOf({
    en: /optional|deferred|cancell?ed|skipped|won'?t do/,
    ko: /선택|취소|보류/,
    zh: /可选/,
    ja: /任意/,
  }),
  manualTag: anyOf({ en: /manual|manual only|human|human only/, ko: /수동/, zh: /手动/, ja: /手動/ }),
  manualTitle: anyOf({
    en: /(?:manual|human)[:：]|manually (?:test|verify|check|confirm|validate)\b/,
    "ko, zh, ja": /(?:수동|手动|手動) ?(?:테스트|검증|测试|验证|テスト|検証)(?:$|[:： ])/,
  }),
  requirement: anyOf({
    en: /Requirements?/,
    ko: /요구 ?사항/,
    es: /Requisitos?/,
    fr: /Exigences?/,
    de: /Anforderung(?:en)?/,
    zh: /需求/,
    ja: /要件/,
  }),
  acceptanceCriteria: anyOf({
    en: /acceptance criteria/,
    ko: /(?:인수|수용|승인) 기준/,
    es: /criterios de aceptaci/,
    zh: /验收标准/,
    ja: /受け?入れ?基準/,
  }),

  // Signs that a document's boxes or headings are not simply its tasks
  checksHeading: anyOf({
    en: /verif|validat|accept|criteri|definition of|\b(?:dod|qa|uat|acs?|tests?|testing|checks|review)\b|success|quality (?:gate|check|assur)|code quality|(?:done|complete|finished) (?:when|means|if)|when (?:done|finished)|before (?:merg|ship|releas|you|declar)|sign-?off|expected|final check|completion|pre-?(?:merge|flight)/,
    ko: /검증|테스트|확인|(?:인수|수용|완료|성공) ?(?:조건|기준)/,
    "zh, ja": /验收|驗收|验证|驗證|测试|測試|完成标准|検証|テスト|受け?入れ?|完了条件|確認/,
    "es, pt, fr, de": /vérif|valida[cç]|aceptaci|aceita|critère|critério|pruebas|testes|abnahme|akzeptanz|prüfung/,
    ru: /провер|критери|тест/,
  }),
  backgroundHeading: anyOf({
    en: /(?:\w+ )?(?:notes?|constraints|conventions|rules|context|background|overview|summary|goals?|objectives?|purpose|status|legend|references|resources|links|risks|questions|decisions|assumptions)|why|about|introduction|out of scope|non-goals/,
    ko: /참고|제약|배경|개요|목표|목적/,
    "zh, ja": /注意|备注|背景|概述|概要|目标|目的/,
  }),
  notToDoHeading: anyOf({
    en: /out of scope|non-goals|won'?t|not (?:doing|planned|now)|rejected|deferred|someday|maybe|future|ideas|icebox|prerequisites|requirements/,
  }),
  /** A box that states a result, such as "The tests pass", is a check wherever it stands. */
  outcome: anyOf({
    en: /^(?:all |the |existing |unit |npm |run ){0,3}(?:tests?|build|lint(?:er|ing)?|type ?-?checks?|CI)(?: suite)?(?: still)? (?:pass(?:es)?|succeeds?|(?:is|are) (?:green|clean|quiet))\b|^no \w+ (?:errors|warnings)/,
  }),
  storyBeforeNumber: anyOf({ en: /Epic|(?:User )?Story|US/ }),
  finished: anyOf({ en: /done|completed?|finished|shipped|merged/, ko: /완료/, "zh, ja": /已?完成|完了/ }),
  stopped: anyOf({ en: /cancell?ed|deferred|abandoned|rejected|won'?t (?:do|fix)/ }),

  // A reviewer's findings
  secret: anyOf({ en: /\b(?:secret|key|token|password|credential)s?\b|hard-?cod/, ko: /비밀|하드코딩|토큰/ }),
  leak: anyOf({
    en: /hard.?cod|leak|commit|expos|embed|literal|plain.?text|\b(?:live|real|secret|credential)/,
    ko: /하드코딩|노출/,
  }),
};

export const MANUAL_MARK = new RegExp(`[(（]${KEYWORDS.manual}[)）]`, "i");
export const STATUS_LINE = new RegExp(String.raw`^[\s>*_-]*${KEYWORDS.status}[*_]* ?[:：]`, "i");

const ENGLISH = {
  script: /\p{scx=Latin}/u,
  headings: {
    summary: "Summary",
    sources: "Sources",
    scope: "Scope",
    domainModel: "Domain model",
    interface: "Interface",
    criteria: "Acceptance criteria",
    tasks: "Tasks",
    questions: "Questions",
    history: "History",
    details: "Details",
  },
  columns: { id: "ID", task: "Task", criteria: "Criteria", dependsOn: "Depends on", files: "Files", ticket: "Ticket" },
  marks: { source: "Source", byHand: "by hand", manual: "manual", preserves: "preserves" },
  /** Landfall recognises nothing by these words, so they can change freely. */
  ticket: {
    taskOf: (task: string, path: string) =>
      `Task ${task} of \`${path}\`. Where this ticket and that file differ, the file holds.`,
    criteria: "Criteria",
    dependsOn: (tasks: string) => `Depends on ${tasks}.`,
    approvedBy: (name: string, date: string) => `${name} approved the spec on ${date}.`,
    cutShort: "The rest is too long to show here.",
    duplicateOf: (ticket: string) =>
      `This ticket was created twice. The work is in ${ticket}, so this one can be closed.`,

    landed: (task: string, parent: string) => `${task} has landed on \`${parent}\``,
    landedAgain: (task: string, parent: string) => `${task} has landed again, after rework, on \`${parent}\``,
    commits: (range: string) => `commits \`${range}\``,
    noCommits: "no change to the code",
    fixRounds: (rounds: number) => formatCount(rounds, "fix round"),
    proofs: "Criteria and their tests",
    andMore: (amount: number) => `and ${amount} more`,
    changesCovered: "Changes covered",
    changeKinds: { update: "update", defect: "defect" },
    findings: "Findings",
    findingStates: { open: "open", addressed: "addressed", parked: "parked", deferred: "deferred" },
    rulings: "Rulings",
    grounds: (why: string, costIfWrong: string) => `why: ${why}; if wrong: ${costIfWrong}`,

    reworking: (task: string) => `${task} has gone back for rework.`,
    skippedByPerson: (task: string) => `${task} was skipped by a person.`,
    skippedInPlan: (task: string) => `${task} was marked optional, deferred or cancelled in the plan.`,
    heldForPerson: (task: string) => `${task} is held until a person decides.`,
    heldForAnswer: (task: string) => `${task} is held until this question is answered.`,
    openFindings: "Open findings",
    /** Translations of what Landfall records in English: its reasons for a hold, and its own lines of History. */
    phrases: [] as [RegExp, string][],

    replyHere: "You can reply here.",
    numberTaken: (id: string, label: string) => `Another question is called ${id}, so please call this one ${label}.`,
    options: "Options",
    usualOptions: ["Build it as part of this spec", "Build it later, as a story of its own", "Do not build it"],

    specChanged: "The spec has changed, and waits for approval.",
    criteriaNow: "These criteria now read:",
    retired: (criteria: string) => `Retired: ${criteria}.`,
    evidence: "Evidence:",
    defectReported: (criteria: string) => `A defect in ${criteria} was reported. The next run reworks it.`,
    technicalFollowUp: (path: string) =>
      `A technical follow-up to \`${path}\`. Users should see no change in behaviour.`,
  },
};

export type Vocabulary = typeof ENGLISH;

const KOREAN: Vocabulary = {
  script: /\p{scx=Hangul}/u,
  headings: {
    summary: "요약",
    sources: "출처",
    scope: "범위",
    domainModel: "도메인 모델",
    interface: "인터페이스",
    criteria: "인수 조건",
    tasks: "작업 분해",
    questions: "질문",
    history: "변경 이력",
    details: "상세",
  },
  columns: { id: "ID", task: "작업", criteria: "AC", dependsOn: "선행 의존", files: "파일", ticket: "티켓" },
  marks: { source: "출처", byHand: "직접 작성", manual: "수동", preserves: "유지" },
  ticket: {
    taskOf: (task, path) => `\`${path}\`의 ${task} 작업입니다. 이 티켓과 내용이 다르면 그 문서를 따릅니다.`,
    criteria: "인수 조건",
    dependsOn: (tasks) => `선행 작업: ${tasks}`,
    approvedBy: (name, date) => `명세 승인: ${name} (${date})`,
    cutShort: "나머지는 너무 길어 생략했습니다.",
    duplicateOf: (ticket) => `중복으로 생성된 티켓입니다. 작업은 ${ticket}에서 진행하므로 이 티켓은 닫아도 됩니다.`,

    landed: (task, parent) => `${task} 작업이 \`${parent}\`에 병합되었습니다`,
    landedAgain: (task, parent) => `${task} 작업이 재작업 후 \`${parent}\`에 다시 병합되었습니다`,
    commits: (range) => `커밋 \`${range}\``,
    noCommits: "코드 변경 없음",
    fixRounds: (rounds) => `수정 ${rounds}회`,
    proofs: "인수 조건과 테스트",
    andMore: (amount) => `외 ${amount}건`,
    changesCovered: "반영한 변경분",
    changeKinds: { update: "갱신", defect: "결함" },
    findings: "지적 사항",
    findingStates: { open: "미해결", addressed: "해결", parked: "수용", deferred: "추후 처리" },
    rulings: "결정 사항",
    grounds: (why, costIfWrong) => `이유: ${why}; 틀렸을 때의 영향: ${costIfWrong}`,

    reworking: (task) => `${task} 작업을 재작업합니다.`,
    skippedByPerson: (task) => `담당자가 ${task} 작업을 건너뛰었습니다.`,
    skippedInPlan: (task) => `${task} 작업은 계획에 선택, 연기 또는 취소로 표시되어 있어 건너뜁니다.`,
    heldForPerson: (task) => `담당자가 결정할 때까지 ${task} 작업을 보류합니다.`,
    heldForAnswer: (task) => `이 질문에 답변을 받을 때까지 ${task} 작업을 보류합니다.`,
    openFindings: "미해결 지적 사항",
    phrases: [
      [/^only a person can do it$/g, "사람만 할 수 있는 작업입니다."],
      [/^The implementer stopped:/g, "구현 에이전트가 작업을 중단했습니다:"],
      [/^The (\w+) failed (\d+) times:/g, "에이전트($1)가 $2회 실패했습니다:"],
      [/^Still open after (\d+) fix rounds?\./g, "$1회 수정한 뒤에도 해결되지 않았습니다."],
      [/\(The judge:/g, "(판정:"],
      [/^(Q\d+) answered again/g, "$1 답변 변경"],
      [/^(Q\d+) answered/g, "$1 답변 반영"],
      [/^(Q\d+) superseded by/g, "$1 답변 철회, 근거:"],
      [/^Merged (?=[SQ]\d)/g, "반영: "],
      [/^Revised\b/g, "수정"],
      [/\(from /g, "(근거: "],
      [/\(retires /g, "(폐기: "],
      [/\(affects /g, "(영향 AC: "],
    ],

    replyHere: "여기에 댓글로 답변해 주세요.",
    numberTaken: (id, label) =>
      `${id} 번호를 쓰는 다른 질문이 있습니다. 이 질문에 답할 때는 ${label} 번호를 써 주세요.`,
    options: "선택지",
    usualOptions: ["이번 명세에 포함해 구현한다", "별도 스토리로 나중에 구현한다", "구현하지 않는다"],

    specChanged: "명세가 변경되어 승인을 기다립니다.",
    criteriaNow: "변경된 인수 조건:",
    retired: (criteria) => `폐기: ${criteria}`,
    evidence: "근거:",
    defectReported: (criteria) => `${criteria}의 구현 결함이 보고되었습니다. 다음 실행에서 재작업합니다.`,
    technicalFollowUp: (path) => `\`${path}\`의 기술 후속 작업입니다. 사용자에게 보이는 동작은 바뀌지 않습니다.`,
  },
};

/** The words that Landfall writes, by language code. KEYWORDS has to match each heading, column and mark. */
export const LANGUAGES = { en: ENGLISH, ko: KOREAN };

/** Returns the first language other than English that passes the test, or else English. */
export function chooseVocabulary(fits: (vocabulary: Vocabulary, code: string) => boolean): Vocabulary {
  const found = Object.entries(LANGUAGES).find(([code, vocabulary]) => code !== "en" && fits(vocabulary, code));
  return found?.[1] ?? ENGLISH;
}
