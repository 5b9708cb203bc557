// The report's look. Its content arrives as JSON strings, which Typst never reads as markup.
#let report = json(bytes(sys.inputs.report))

#let accent = rgb("#0b5a8a")
#let warning = rgb("#b34700")
#let quiet = luma(95)
#let margin = (x: 22.4mm, top: 20mm, bottom: 22mm)
#let sans = ("DejaVu Sans", "Noto Sans CJK JP")

#set document(title: report.title)
#set text(font: ("Libertinus Serif", ..sans), size: 10.5pt, lang: "en", region: "GB")
#set par(leading: 0.6em, spacing: 1em)
#set image(width: 100%)
#set list(indent: 0pt, body-indent: 0.6em, spacing: 0.95em, marker: text(accent)[•])
#set page(
  paper: "a4",
  margin: margin,
  footer: context text(font: sans, size: 7pt, fill: quiet, {
    report.footer
    h(1fr)
    counter(page).display("1 of 1", both: true)
  }),
)
#show heading: set text(font: sans, size: 11pt, fill: accent)
#show heading: set block(above: 1.9em, below: 0.9em)
#show raw: set text(font: ("DejaVu Sans Mono", ..sans), size: 6.8pt)
#show regex("\b[a-zA-Z]-(test|NN|measure)\b"): box
#show figure: set block(above: 1.6em, below: 1.6em)
#show figure.where(kind: table): set figure.caption(position: top)
#show figure.caption: it => block(width: 100%, sticky: it.kind == table, align(left, text(9.5pt, {
  strong[#it.supplement #context it.counter.display(it.numbering).]
  [ ]
  it.body
})))

#let callout(colour, body) = block(
  width: 100%,
  fill: colour.lighten(93%),
  stroke: (left: 2.5pt + colour),
  inset: (x: 11pt, y: 9pt),
  body,
)

#let grid-of(it) = {
  let columns = it.header.len()
  let header-rows = if it.groups == () { 1 } else { 2 }
  let rule = 0.5pt + luma(120)
  set text(size: if columns > 8 { 8.5pt } else { 9pt }, number-width: "tabular")
  set par(leading: 0.45em)
  show regex("\d+ genes"): box
  // Number columns share the width alike, but for those with long cells, such as costs.
  let share(x) = 1fr * calc.max(8, ..it.rows.map(row => row.at(x).first().clusters().len()))
  table(
    columns: if columns > 5 {
      (auto,) * it.text_columns + range(it.text_columns, columns).map(share)
    } else { columns },
    align: (x, y) => (if x < it.text_columns { left } else { right }) + (
      if y < header-rows { bottom } else { top }
    ),
    inset: (x: if columns > 5 { 3.5pt } else { 7pt }, y: 3pt),
    stroke: none,
    fill: (x, y) => if y >= header-rows and calc.odd(y - header-rows) { luma(246) },
    table.header(
      table.hline(stroke: rule),
      ..if it.groups != () {
        (table.cell(colspan: it.text_columns, none),)
        it.groups.map(((title, span)) => table.cell(colspan: span, align: center, inset: (left: 12pt),
          box(width: 100%, stroke: (bottom: 0.3pt + luma(120)), inset: (bottom: 3pt), strong(title))))
      },
      ..it.header.map(strong),
      table.hline(stroke: rule),
    ),
    ..it.rows.join().map(((cell, is-strong)) => if is-strong { strong(cell) } else { cell }),
    table.hline(stroke: rule),
  )
}

#let setters = (
  heading: it => {
    if it.new_page { pagebreak(weak: true) }
    heading(it.text)
  },
  paragraph: it => block(sticky: it.sticky, par(if it.lead != "" [#strong[#it.lead.] ] + it.text)),
  bullets: it => list(tight: false, ..it.items),
  references: it => text(9pt, for item in it.items { par(hanging-indent: 1.2em, spacing: 0.7em, item) }),
  code: it => block(
    width: 100%,
    fill: luma(246),
    inset: 8pt,
    breakable: it.text.split("\n").len() > 40,
    raw(it.text, block: true),
  ),
  figure: it => figure(image(bytes(it.svg), alt: it.caption), caption: it.caption),
  table: it => {
    show figure: set block(breakable: it.rows.len() > 20)
    figure(align(left, grid-of(it)), kind: table, caption: it.caption)
  },
)
#let set-blocks(blocks) = for it in blocks { setters.at(it.kind)(it) }

#let page-one(shrink) = {
  set text(size: shrink * 10.5pt)
  set image(width: shrink * shrink * 100%)
  text(font: sans, size: 8pt, fill: accent, tracking: 0.6pt, upper(report.kind))
  block(above: 0.9em, below: 0.9em, text(font: sans, size: 17pt, weight: "bold", report.title))
  par(text(fill: quiet, report.subtitle))
  v(0.4em)
  if report.partial != none { callout(warning, strong(report.partial)) }
  callout(accent, text(shrink * 12pt, report.headline))
  if report.cautions != () {
    callout(warning, {
      text(font: sans, size: 8.5pt, weight: "bold", fill: warning)[Read with care]
      set list(marker: text(warning)[•])
      list(tight: false, ..report.cautions)
    })
  }
  set-blocks(report.first_page)
  block(above: 2em, breakable: false, text(shrink * 9pt, fill: quiet, {
    line(length: 100%, stroke: 0.4pt + luma(190))
    for (term, meaning) in report.terms { [#strong[#term.] #meaning ] }
  }))
}
// Page one is set a little smaller if that makes it fit. Otherwise it runs on into the rest.
#context {
  let (width, height) = (page.width - 2 * margin.x, page.height - margin.top - margin.bottom)
  let fitting = (1, 0.95, 0.9, 0.85).find(shrink => (
    measure(block(width: width, page-one(shrink))).height <= height
  ))
  page-one(if fitting == none { 1 } else { fitting })
  if fitting != none and report.first_page != () { pagebreak(weak: true) }
}
#set-blocks(report.body)
