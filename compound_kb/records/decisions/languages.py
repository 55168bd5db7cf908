"""The words of each language in which logs are read and written. `translation` applies them.

Words are listed once, in the masculine singular and between commas.
"""

from typing import NamedTuple


class Wording(NamedTuple):
    """What kb writes. `~` stands for the ending that agrees with the record's earlier status."""

    status: str = "Status"
    date: str = "Date"
    accepted: str = "Accepted"
    deprecated: str = "Deprecated"
    superseded_by: str = "Superseded by {}"
    supersedes: str = "Supersedes"
    amends: str = "Amends"
    amended_by: str = "Amended by"
    was: str = "; was: "
    colon: str = ": "
    context: str = "Context"
    decision: str = "Decision"
    consequences: str = "Consequences"
    genders: tuple[str, str] = ("", "")


class Language(NamedTuple):
    wording: Wording
    # By their English. `replace` and `amend` are the words that serve for both the active and the passive.
    words: dict[str, str]
    joints: dict[str, str]  # read only beside such a word; one with `<` follows what it governs
    labels: dict[str, str]  # of fields and of an index's columns, by their English key
    headings: dict[str, str]  # by role; one that ends in `*` may go on
    templates: str
    endings: tuple[str, ...] = ()  # the first is replaced by each of the others


ENGLISH = Wording()

GERMAN = Language(
    Wording(
        date="Datum",
        accepted="Akzeptiert",
        deprecated="Veraltet",
        superseded_by="Ersetzt durch {}",
        supersedes="Ersetzt",
        amends="Ergänzt",
        amended_by="Ergänzt durch",
        was="; vorher: ",
        context="Kontext",
        decision="Entscheidung",
        consequences="Konsequenzen",
    ),
    words={
        "accepted": "akzeptiert, angenommen, beschlossen, entschieden, genehmigt, freigegeben, bestätigt, "
        "verabschiedet, abgeschlossen",
        "implemented": "umgesetzt, implementiert",
        "active": "gültig, aktiv, in kraft, aktuell",
        "proposed": "vorgeschlagen, vorschlag, entwurf, offen, ausstehend, geplant, in prüfung, in diskussion, "
        "in arbeit, in bearbeitung, in abstimmung",
        "rejected": "abgelehnt, verworfen, zurückgezogen, zurückgewiesen, abgebrochen",
        "deprecated": "veraltet, überholt, obsolet, hinfällig, aufgehoben, ungültig, archiviert, abgekündigt, "
        "außer kraft, ausser kraft, widerrufen",
        "replace": "ersetzt, abgelöst",
        "supersedes": "löst",
        "amend": "ergänzt, geändert, angepasst",
        "amends": "ändert",
    },
    joints={
        "not": "nicht",
        "not yet": "noch nicht",
        "no longer": "nicht mehr, nicht länger",
        "partly": "teilweise, teils, zum teil, in teilen, teile von",
        "only": "nur",
        "by": "durch, von",
        "and": "und, sowie",
        "on": "am, seit",
        "": "der, die, das, den, diese, dieser, dieses, entscheidung, wurde, wird, ist, ab, nr",
    },
    labels={
        "status": "status, zustand, entscheidungsstatus",
        "date": "datum, entscheidungsdatum, erstellt, erstellt am",
        "title": "titel, thema, entscheidung",
        "supersedes": "ersetzt, löst ab",
        "superseded_by": "ersetzt durch, ersetzt von, abgelöst durch, abgelöst von, nachfolger",
        "amends": "ergänzt, ändert",
        "amended_by": "ergänzt durch, geändert durch",
    },
    headings={
        "context": "kontext*, hintergrund*, ausgangslage*, ausgangssituation*",
        "decision": "entscheidung, entscheidungen, entscheidungsergebnis, ergebnis der entscheidung, beschluss, "
        "entscheidung und begründung",
        "consequences": "konsequenzen*, folgen, auswirkungen*, positive konsequenzen, negative konsequenzen",
        "problem": "problemstellung*, problembeschreibung",
        "symptoms": "symptome, fehler, fehlermeldung, fehlerbild",
        "root_cause": "ursache*, grundursache, fehlerursache",
        "fix": "lösung, behebung, abhilfe",
        "prevention": "vorbeugung, vermeidung, prävention",
    },
    templates="vorlage, vorlagen, muster, schablone",
    endings=("t", "te", "ter", "tes", "ten"),
)

FRENCH = Language(
    Wording(
        status="Statut",
        accepted="Accepté~",
        deprecated="Déprécié~",
        superseded_by="Remplacé~ par {}",
        supersedes="Remplace",
        amends="Amende",
        amended_by="Amendé par",
        was=" ; auparavant : ",
        colon=" : ",
        context="Contexte",
        decision="Décision",
        consequences="Conséquences",
        genders=("", "e"),
    ),
    words={
        "accepted": "accepté, accepte, acceptee, approuvé, adopté, validé, décidé, acté, entériné, retenu, retenue",
        "implemented": "implémenté, appliqué, mis en œuvre, mise en œuvre, mis en oeuvre, mise en oeuvre",
        "active": "en vigueur, actif, valide, valable, d'actualité",
        "proposed": "proposé, brouillon, en cours, en attente, en discussion, en revue, à l'étude, à valider",
        "rejected": "rejeté, rejete, refusé, abandonné, annulé, écarté, retiré",
        "deprecated": "déprécié, deprecie, obsolète, caduc, caduque, périmé, abrogé, archivé, dépassé, révoqué",
        "superseded": "remplacé, remplacee, supplanté, supersédé",
        "replace": "remplace",
        "supersedes": "annule et remplace, supplante",
        "amended": "amendé, modifié, complété",
        "amends": "amende, modifie, complète",
    },
    joints={
        "not": "non, pas",
        "not yet": "pas encore, non encore",
        "no longer": "n'est plus, plus",
        "partly": "partiellement, en partie, une partie de",
        "only": "seulement, uniquement",
        "by": "par",
        "and": "et",
        "on": "depuis",
        "": "l', le, la, les, cet, cette, décision, a été, été, est, n°",
    },
    labels={
        "status": "statut, état",
        "date": "date de décision, date de la décision, date de création",
        "title": "titre, sujet, intitulé, décision",
        "supersedes": "remplace",
        "superseded_by": "remplacé par, remplacée par",
        "amends": "amende, modifie",
        "amended_by": "amendé par, amendée par, modifié par, modifiée par",
    },
    headings={
        "context": "contexte*",
        "decision": "décision, décisions, décision prise, décision retenue, résultat de la décision",
        "consequences": "conséquences*",
        "problem": "problème*, problématique",
        "symptoms": "symptôme*, erreur, message d'erreur",
        "root_cause": "origine du problème, diagnostic",
        "fix": "correctif, résolution",
        "prevention": "prévention",
    },
    templates="modèle, modèles, gabarit",
    endings=("é", "ée", "és", "ées"),
)

SPANISH = Language(
    Wording(
        status="Estado",
        date="Fecha",
        accepted="Aceptad~",
        deprecated="Obsolet~",
        superseded_by="Reemplazad~ por {}",
        supersedes="Reemplaza a",
        amends="Modifica a",
        amended_by="Modificado por",
        was="; antes: ",
        context="Contexto",
        decision="Decisión",
        consequences="Consecuencias",
        genders=("o", "a"),
    ),
    words={
        "accepted": "aceptado, aprobado, adoptado, decidido, acordado",
        "implemented": "implementado, aplicado",
        "active": "vigente, vigentes, activo, en vigor, válido",
        "proposed": "propuesto, borrador, pendiente, en revisión, en discusión, en curso, en progreso",
        "rejected": "rechazado, descartado, cancelado, abandonado, retirado, denegado, desestimado",
        "deprecated": "obsoleto, deprecado, depreciado, derogado, revocado, archivado, en desuso, desaprobado, "
        "descontinuado",
        "superseded": "reemplazado, remplazado, sustituido, substituido, superado, supersedido",
        "supersedes": "reemplaza, remplaza, sustituye, substituye",
        "amended": "modificado, enmendado",
        "amends": "modifica, enmienda",
    },
    joints={
        "not": "no",
        "not yet": "aún no, todavía no",
        "no longer": "ya no",
        "partly": "parcialmente, en parte, parte de, parte del",
        "only": "solo, sólo, solamente",
        "by": "por",
        "and": "y",
        "on": "desde",
        "": "a, al, el, la, este, esta, está, es, fue, ha sido, decisión",
    },
    labels={
        "status": "estado, estatus",
        "date": "fecha, fecha de decisión",
        "title": "título, decisión, nombre",
        "supersedes": "reemplaza, reemplaza a, sustituye, sustituye a",
        "superseded_by": "reemplazado por, reemplazada por, sustituido por, sustituida por",
        "amends": "modifica, modifica a, enmienda",
        "amended_by": "modificado por, modificada por, enmendado por, enmendada por",
    },
    headings={
        "context": "contexto*, antecedentes",
        "decision": "decisión, decisiones, decisión tomada, resultado de la decisión",
        "consequences": "consecuencias*",
        "problem": "problema*",
        "symptoms": "síntoma*, errores, mensaje de error",
        "root_cause": "causa*",
        "fix": "solución, arreglo, corrección",
        "prevention": "prevención",
    },
    templates="plantilla, plantillas, modelo",
    endings=("o", "a", "os", "as"),
)

PORTUGUESE = Language(
    Wording(
        date="Data",
        accepted="Aceit~",
        deprecated="Obsolet~",
        superseded_by="Substituíd~ por {}",
        supersedes="Substitui",
        amends="Altera",
        amended_by="Alterado por",
        was="; antes: ",
        context="Contexto",
        decision="Decisão",
        consequences="Consequências",
        genders=("o", "a"),
    ),
    words={
        "accepted": "aceito, aceite, aprovado, adotado, adoptado, decidido, acordado",
        "implemented": "implementado, aplicado, concluído",
        "active": "vigente, vigentes, ativo, em vigor, válido",
        "proposed": "proposto, rascunho, pendente, em revisão, em discussão, em análise, em andamento",
        "rejected": "rejeitado, recusado, reprovado, descartado, cancelado, abandonado, retirado",
        "deprecated": "obsoleto, depreciado, deprecado, descontinuado, revogado, arquivado, em desuso",
        "superseded": "substituído, superado, suplantado, supersedido",
        "supersedes": "substitui",
        "amended": "alterado, emendado, modificado",
        "amends": "altera, emenda",
    },
    joints={
        "not": "não",
        "not yet": "ainda não",
        "no longer": "não mais, já não, não é mais, não está mais",
        "partly": "parcialmente, em parte, parte da, parte do",
        "only": "apenas, somente",
        "by": "por, pelo, pela, pelos, pelas",
        "and": "e",
        "on": "em, desde",
        "": "a, o, este, esta, está, é, foi, decisão",
    },
    labels={
        "status": "status, estado, situação",
        "date": "data, data da decisão",
        "title": "título, decisão, nome",
        "supersedes": "substitui",
        "superseded_by": "substituído por, substituída por",
        "amends": "altera, emenda",
        "amended_by": "alterado por, alterada por",
    },
    headings={
        "context": "contexto*",
        "decision": "decisão, decisões, decisão tomada, resultado da decisão",
        "consequences": "consequências*",
        "problem": "problema*",
        "symptoms": "sintoma*, erro, erros, mensagem de erro",
        "root_cause": "causa*",
        "fix": "solução, correção",
        "prevention": "prevenção",
    },
    templates="modelo, modelos, gabarito",
    endings=("o", "a", "os", "as"),
)

JAPANESE = Language(
    Wording(
        status="ステータス",
        date="日付",
        accepted="承認済み",
        deprecated="廃止",
        superseded_by="{} により置き換え済み",
        supersedes="置き換え対象",
        amends="修正対象",
        amended_by="修正先",
        was="; 旧: ",
        context="背景",
        decision="決定",
        consequences="結果",
    ),
    words={
        "accepted": "承認, 採用, 採択, 受理, 受諾, 承諾, 決定, 確定, 合意, 可決, 受け入れ, 受入",
        "implemented": "実装済, 適用済, 完了",
        "active": "有効, 運用中",
        "proposed": "提案, 草案, 下書き, ドラフト, 検討中, レビュー中, 議論中, 審議中, 保留",
        "rejected": "却下, 棄却, 否決, 否認, 拒否, 撤回, 取り下げ, 見送り, 中止",
        "deprecated": "廃止, 非推奨, 廃棄, 破棄, 無効, 失効",
        "superseded": "置き換え済, 置換済, 置き換えられ, 置換され, 代替済, 上書き済, 差し替え済",
        "superseded by": "置き換え先, 後継",
        "replace": "置き換え, 置換え, 置換, 代替, 差し替え, 上書き",
        "supersedes": "置き換え対象, 置き換え元",
        "amend": "修正, 改訂, 改定, 変更",
        "amends": "修正対象",
        "amended by": "修正先",
    },
    joints={
        "not": "不, 非",
        "not yet": "未",
        "<not": "しない, しません, せず, されず, されない, されなかった, ではない",
        "<not yet": "待ち, 予定, されていない, されていません, していない, ていない",
        "partly": "一部, の一部, 部分的に, 一部を, 一部が",
        "only": "のみ",
        "<by": "により, によって, による, に, で, へ",
        "<object": "を",
        "and": "と, および, 及び",
        "": "済み, 済, み, された, されました, ました, た, る, する, します, ます, 中, 本, この, は",
    },
    labels={
        "status": "ステータス, 状態, ステイタス",
        "date": "日付, 決定日, 作成日, 日時",
        "title": "タイトル, 題名, 件名",
        "supersedes": "置き換え対象, 置き換え元, 置き換え, 置換",
        "superseded_by": "置き換え先, 後継",
        "amends": "修正対象",
        "amended_by": "修正先",
    },
    headings={
        "context": "背景*, コンテキスト*, コンテクスト*, 文脈*, 経緯, 状況",
        "decision": "決定, 決定事項, 決定内容, 決定結果, 意思決定, 結論",
        "consequences": "結果, 影響*, 帰結, 結果と影響",
        "problem": "問題, 課題, 問題点",
        "symptoms": "症状, 事象, 現象, エラー, エラーメッセージ",
        "root_cause": "原因*, 根本原因",
        "fix": "解決策, 解決方法, 対処, 対処法, 対策, 修正内容",
        "prevention": "再発防止*, 予防*",
    },
    templates="テンプレート, テンプレ, 雛形, ひな形, ひな型",
)

CHINESE = Language(
    Wording(
        status="状态",
        date="日期",
        accepted="已接受",
        deprecated="已废弃",
        superseded_by="已被 {} 取代",
        supersedes="取代",
        amends="修订",
        amended_by="后续修订",
        was="; 原: ",
        colon="：",
        context="背景",
        decision="决策",
        consequences="后果",
    ),
    words={
        "accepted": "接受, 采纳, 採納, 采用, 採用, 批准, 通过, 通過, 决定, 決定, 确认, 確認, 确定, 同意, 核准",
        "implemented": "实施, 實施, 实现, 實現, 實作, 完成, 落地",
        "active": "生效, 有效",
        "proposed": "提议, 提議, 提案, 草案, 草稿, 待定, 提出, 讨论中, 討論中, 评审中, 审核中, 審核中, 待审, 待评审",
        "rejected": "拒绝, 拒絕, 否决, 否決, 驳回, 駁回, 撤回, 放弃, 放棄, 取消, 未通过, 未通過, 未采纳, 未採納",
        "deprecated": "废弃, 廢棄, 弃用, 棄用, 废止, 廢止, 废除, 作废, 作廢, 过时, 過時, 失效, 无效, 無效, 归档",
        "superseded": "已取代, 已替代, 已替换, 被取代, 被替代, 被替换",
        "replace": "取代, 替代, 代替, 替换, 替換",
        "amend": "修订, 修訂, 修改, 补充, 補充",
        "amended by": "后续修订",
    },
    joints={
        "not": "不, 不予, 没有, 未被",
        "not yet": "未, 尚未, 待, 暂未",
        "no longer": "不再",
        "partly": "部分, 的部分, 的一部分",
        "only": "仅, 僅",
        "by": "被, 由",
        "and": "和, 与, 與, 及",
        "": "已, 已经, 已經, 了, 所, 中, 本, 此, 决策, 決策",
    },
    labels={
        "status": "状态, 狀態",
        "date": "日期, 决策日期, 创建日期, 时间",
        "title": "标题, 標題, 名称, 名稱, 决策, 決策",
        "supersedes": "取代, 替代",
        "superseded_by": "被取代, 被替代, 取代者, 替代者",
        "amends": "修订, 修訂",
        "amended_by": "后续修订",
    },
    headings={
        "context": "背景*, 上下文*, 脈絡",
        "decision": "决策, 決策, 决定, 決定, 决策结果, 決策結果, 决策内容, 决议, 结论",
        "consequences": "后果, 後果, 影响*, 影響*, 结果",
        "problem": "问题, 問題, 问题描述",
        "symptoms": "症状, 症狀, 现象, 错误, 错误信息, 报错",
        "root_cause": "原因*, 根本原因, 根因*",
        "fix": "解决方案, 解決方案, 解决方法, 解决办法, 修复, 修复方案",
        "prevention": "预防*, 預防*",
    },
    templates="模板, 模版, 范本, 範本",
)

LANGUAGES = (GERMAN, FRENCH, SPANISH, PORTUGUESE, JAPANESE, CHINESE)
