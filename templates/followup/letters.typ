// Letters on A4, with the address where the window of a DL or C5 envelope shows it.
#let data = json(bytes(sys.inputs.data))
#let grey = luma(80)
#let lines(items) = items.join(linebreak())
#let directed(part) = block(width: 100%, {
  set text(dir: if part.rtl { rtl } else { ltr })
  par(lines(part.lines))
})

#set document(title: data.title)
// Large enough for people whose sight is poor.
#set text(font: ("Noto Sans", "Noto Sans SC"), size: 12pt)
#set par(leading: 0.7em, spacing: 1.3em)
#set block(spacing: 1.3em)

#for letter in data.letters {
  let footer = context text(size: 8pt, fill: grey)[#letter.reference #h(1fr) #counter(page).display()]
  page(paper: "a4", margin: (x: 22mm, top: 18mm, bottom: 20mm), footer: footer, {
    counter(page).update(1)
    set text(lang: letter.language)
    grid(
      columns: (88mm, 1fr),
      column-gutter: 8mm,
      grid.cell(inset: (top: 32mm), text(size: 11pt, lines(letter.to))),
      align(right, text(size: 10pt, {
        text(size: 13pt, weight: "bold", letter.sender.first())
        linebreak()
        text(fill: grey, lines(letter.sender.slice(1)))
        parbreak()
        letter.date
        if letter.urgent != "" {
          parbreak()
          box(stroke: 1.5pt, inset: 6pt, text(size: 13pt, weight: "bold", upper(letter.urgent)))
        }
      })),
    )
    context v(calc.max(6mm, 98mm - here().position().y))
    text(size: 14pt, weight: "bold", directed(letter.subject))
    for part in letter.paragraphs { directed(part) }
    if letter.pictures.len() > 0 {
      block(breakable: letter.pictures.len() > 4, grid(columns: (1fr, 1fr), gutter: 5mm, ..letter.pictures.map(picture => block(breakable: false, {
        if picture.file != "" { block(below: 2mm, image(picture.file, width: 100%, alt: picture.caption)) }
        text(size: 10pt, picture.caption)
      }))))
    }
  })
}
