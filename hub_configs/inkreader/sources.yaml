# What InkReader's training pictures are drawn from. docs/drawing.md explains the fields.
# `permissive` is true only for terms that are known to allow any use. Paths are within the data folder.

# Shares of the tries, beside those under `pictures`.
shares: {printed: 28, synthetic: 47, written: 13}

texts:
  text/arxiv_display.txt.xz:
    {printed: 42, synthetic: 5, labelled_by: the papers' authors, terms: each paper's own licence, permissive: false}
  text/arxiv_inline.txt.xz:
    {printed: 17, synthetic: 16, labelled_by: the papers' authors, terms: each paper's own licence, permissive: false}
  text/im2latex.txt.xz:
    {printed: 10, synthetic: 2, labelled_by: the papers' authors, terms: CC0, permissive: true}
  text/im2latex170k.txt.xz:
    {printed: 6, synthetic: 2, labelled_by: the papers' authors, terms: not stated, permissive: false}
  text/pix2tex.txt.xz:
    printed: 2
    synthetic: 1
    labelled_by: the authors of Wikipedia and of arXiv papers
    terms: repository MIT; Wikipedia CC BY-SA
    permissive: false
  text/school_printed.txt.xz:
    {printed: 9, synthetic: 20, labelled_by: unknown, terms: not stated, permissive: false}
  text/mlhme_train.txt.xz:
    {printed: 4, synthetic: 35, labelled_by: TAL's annotators, terms: research use, permissive: false}
  text/crohme_train.txt.xz:
    {printed: 2, synthetic: 20,
     labelled_by: the CROHME organisers, terms: "CC BY-NC-SA 3.0, academic use", permissive: false}

strokes:
  strokes/crohme2019_train_extra.jsonl.xz:
    {labelled_by: the CROHME organisers, terms: "CC BY-NC-SA 3.0, academic use", permissive: false}
  strokes/crohme_train.jsonl.xz:
    {labelled_by: the CROHME organisers, terms: "CC BY-NC-SA 3.0, academic use", permissive: false}
  strokes/unipen.jsonl.xz:
    {symbols_only: true, optional: true, labelled_by: UNIPEN's contributors, terms: research use, permissive: false}
  strokes/detexify.jsonl.xz:
    {symbols_only: true, optional: true, labelled_by: Detexify's visitors, terms: ODbL, permissive: false}

pictures:
  train/latex: &rendered
    {kind: printed, share: 1.4, optional: true, labelled_by: glyphwise synthesize, terms: those of the texts, permissive: false}
  train/katex: {<<: *rendered, share: 0.9}
  train/mathjax: {<<: *rendered, share: 0.9}
  train/im2latex: {kind: printed, share: 3.6, labelled_by: the papers' authors, terms: CC0, permissive: true}
  train/photos: {kind: written, share: 5.2, labelled_by: TAL's annotators, terms: research use, permissive: false}

fonts:
  Latin Modern:
    package: fonts-lmodern
    terms: GUST Font License
    permissive: true
    files: [latinmodern-math.otf, lmsans10-oblique.otf, lmsans10-regular.otf, lmsans10-bold.otf, lmsans10-boldoblique.otf]
  TeX Gyre Math:
    package: fonts-texgyre-math
    terms: GUST Font License; DejaVu licence
    permissive: true
    files:
      [texgyretermes-math.otf, texgyrepagella-math.otf, texgyreschola-math.otf, texgyrebonum-math.otf, texgyredejavu-math.otf]
  STIX: {package: fonts-stix, terms: SIL OFL 1.1, permissive: true, files: [STIXMath-Regular.otf]}
  Asana Math: {package: fonts-oflb-asana-math, terms: SIL OFL 1.1, permissive: true, files: [Asana-Math.otf]}
  AMSFonts: {package: texlive-base, terms: SIL OFL 1.1, permissive: true, files: [cmsy10.pfb, msbm10.pfb]}
  Ralph Smith's Formal Script:
    {package: texlive-fonts-recommended, terms: not stated in the Debian package, permissive: false, files: [rsfs10.pfb]}
  Liberation:
    package: fonts-liberation
    terms: GPL 2 with font exceptions in version 1, which Debian 12 has; SIL OFL 1.1 in version 2
    permissive: false
    files:
      [LiberationSerif-Italic.ttf, LiberationSerif-Regular.ttf, LiberationSerif-Bold.ttf, LiberationSerif-BoldItalic.ttf,
       LiberationSans-Italic.ttf, LiberationSans-Regular.ttf, LiberationSans-Bold.ttf, LiberationSans-BoldItalic.ttf]
  Caladea:
    package: fonts-crosextra-caladea
    terms: SIL OFL 1.1
    permissive: true
    files: [Caladea-Italic.ttf, Caladea-Regular.ttf, Caladea-Bold.ttf, Caladea-BoldItalic.ttf]
  Carlito:
    package: fonts-crosextra-carlito
    terms: SIL OFL 1.1
    permissive: true
    files: [Carlito-Italic.ttf, Carlito-Regular.ttf, Carlito-Bold.ttf, Carlito-BoldItalic.ttf]
  DejaVu Sans:
    package: fonts-dejavu-extra # It brings fonts-dejavu-core, which has the upright cuts.
    terms: Bitstream Vera licence
    permissive: true
    files: [DejaVuSans-Oblique.ttf, DejaVuSans.ttf, DejaVuSans-Bold.ttf, DejaVuSans-BoldOblique.ttf]
  Comic Neue:
    package: fonts-comic-neue
    terms: SIL OFL 1.1
    permissive: true
    files: [ComicNeue-Italic.otf, ComicNeue-Regular.otf, ComicNeue-Bold.otf, ComicNeue-BoldItalic.otf]

typefaces:
  modern:
    share: 50
    math: latinmodern-math.otf
    fallback: &stix STIXMath-Regular.otf
    capitals: &tex {mathcal: cmsy10.pfb, mathscr: rsfs10.pfb, mathbb: msbm10.pfb}
  termes: {share: 8, math: &termes texgyretermes-math.otf, fallback: *stix, capitals: *tex, slanted_capital_greek: true}
  stix: {share: 7, math: *stix, capitals: &cal {mathcal: cmsy10.pfb}}
  pagella: {share: 3, math: texgyrepagella-math.otf, fallback: *stix}
  asana: {share: 2, math: Asana-Math.otf, fallback: *stix, capitals: *cal}
  schola: {share: 3, math: texgyreschola-math.otf, fallback: *stix, capitals: *cal, slanted_capital_greek: true}
  bonum: {share: 1, math: texgyrebonum-math.otf, fallback: *stix, capitals: *cal}
  dejavu: {share: 2, math: texgyredejavu-math.otf, fallback: *stix, capitals: *cal}
  times:
    share: 10
    math: *stix
    capitals: *cal
    letters: {italic: LiberationSerif-Italic.ttf, roman: LiberationSerif-Regular.ttf,
              bold: LiberationSerif-Bold.ttf, bold_italic: LiberationSerif-BoldItalic.ttf}
  cambria:
    share: 5
    math: *termes
    fallback: *stix
    capitals: *cal
    slanted_capital_greek: true
    letters: {italic: Caladea-Italic.ttf, roman: Caladea-Regular.ttf,
              bold: Caladea-Bold.ttf, bold_italic: Caladea-BoldItalic.ttf}
  arial:
    share: 2
    math: *termes
    fallback: *stix
    capitals: *cal
    letters: {italic: LiberationSans-Italic.ttf, roman: LiberationSans-Regular.ttf,
              bold: LiberationSans-Bold.ttf, bold_italic: LiberationSans-BoldItalic.ttf}
  calibri:
    share: 2
    math: *termes
    fallback: *stix
    capitals: *cal
    letters: {italic: Carlito-Italic.ttf, roman: Carlito-Regular.ttf,
              bold: Carlito-Bold.ttf, bold_italic: Carlito-BoldItalic.ttf}
  beamer:
    share: 3
    math: latinmodern-math.otf
    fallback: *stix
    capitals: *tex
    letters: {italic: lmsans10-oblique.otf, roman: lmsans10-regular.otf,
              bold: lmsans10-bold.otf, bold_italic: lmsans10-boldoblique.otf}
  plot:
    share: 1.5
    math: *termes
    fallback: *stix
    capitals: *cal
    letters: {italic: DejaVuSans-Oblique.ttf, roman: DejaVuSans.ttf,
              bold: DejaVuSans-Bold.ttf, bold_italic: DejaVuSans-BoldOblique.ttf}
  comic:
    share: 0.5
    math: *termes
    fallback: *stix
    capitals: *cal
    letters: {italic: ComicNeue-Italic.otf, roman: ComicNeue-Regular.otf,
              bold: ComicNeue-Bold.otf, bold_italic: ComicNeue-BoldItalic.otf}

hands:
  proportions: arial
  traced: [modern, termes, pagella, dejavu, arial, calibri, plot, comic]
