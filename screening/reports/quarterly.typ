// The quarterly report. Every word arrives as data, from quarterly.py.
#let data = json(bytes(sys.inputs.data))
#let muted = rgb("#54646d")
#let rule = 0.5pt + rgb("#dde3e6")
#let tones = (success: rgb("#17683a"), warning: rgb("#824e00"), danger: rgb("#b01e24"))
#let small(words) = text(7pt, fill: muted, words)
#let verdict(figure, size) = text(size, fill: tones.at(figure.tone, default: muted), figure.verdict)

#set document(title: data.title)
#set text(font: "Noto Sans", size: 9pt, lang: data.language)
#set page(paper: "a4", margin: 16mm, footer: context small[
  #data.programme · #data.title #h(1fr) #counter(page).display("1 / 1", both: true)
])
#show heading.where(level: 1): set text(14pt)
#show heading.where(level: 1): set block(above: 20pt)
#show heading.where(level: 2): set text(10pt)

#text(fill: muted, data.programme) \
#text(20pt, weight: "bold", data.title) \
#data.sites

#small(data.note)

#grid(columns: (1fr, 1fr), gutter: 8pt, ..data.trends.map(trend => block(
  stroke: rule, radius: 4pt, inset: 8pt, width: 100%, breakable: false,
)[
  #strong(trend.label) #h(1fr) #verdict(trend, 8pt) \
  #text(15pt, weight: "bold", trend.text) #h(4pt) #small[#trend.interval #h(4pt) #trend.basis] \
  #small(trend.standard)
  #v(-6pt)
  #image(trend.chart, width: 100%, alt: trend.label)
]))

#pagebreak()

#let cell(figure) = {
  let notes = (figure.interval, figure.basis).filter(note => note != "").map(small)
  if figure.tone in ("warning", "danger") { notes.push(verdict(figure, 7pt)) }
  (strong(figure.text), ..notes).join(if notes.len() > 0 { linebreak() })
}

#for section in data.sections {
  heading(section.title)
  for each in section.tables {
    if section.tables.len() > 1 { heading(level: 2, each.title) }
    set par(leading: 3.5pt)
    table(
      columns: (1.5fr, ..each.headings.slice(1).map(_ => 1fr)),
      align: (x, _) => if x == 0 { left } else { right },
      stroke: (bottom: rule, rest: none),
      inset: 4pt,
      table.header(..each.headings.map(small)),
      ..each.lines.map(line => (
        [#line.label #if line.note != "" [\ #small(line.note)]],
        ..line.figures.map(cell),
      )).flatten().map(table.cell.with(breakable: false)),
    )
  }
}

#if data.definitions.len() > 0 { heading(data.definitions_title) }
#for (term, meaning) in data.definitions { terms.item(term, meaning) }
