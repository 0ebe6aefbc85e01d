"""The many ways in which authors spell the same picture, each with the vocabulary's way."""

import re

from glyphwise.latex.vocabulary import CHARACTERS, STYLES


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split("→") for pair in text.split())


SYNONYMS = {char: token for token, char in CHARACTERS.items() if not char.isascii()} | _pairs(r"""
    \le→\leq \ge→\geq \leqslant→\leq \geqslant→\geq \leqq→\leq \geqq→\geq \ne→\neq \lt→< \gt→>
    \to→\rightarrow \gets→\leftarrow \implies→\Longrightarrow \iff→\Longleftrightarrow \longmapsto→\mapsto
    \longleftrightarrow→\leftrightarrow \longleftarrow→\leftarrow \thicksim→\sim \backsim→\sim
    \dots→\ldots \dotsc→\ldots \dotsb→\cdots \hdots→\ldots \cdotp→\cdot \ldotp→. \colon→: \ast→*
    \vert→| \mid→| \lvert→| \rvert→| \Vert→\| \lVert→\| \rVert→\| \parallel→\|
    \lbrace→\{ \rbrace→\} \lbrack→[ \rbrack→] \backslash→\setminus \slash→/
    \land→\wedge \lor→\vee \lnot→\neg \dag→\dagger \ddag→\ddagger \bot→\perp \intercal→\top
    \varnothing→\emptyset \Box→\square \bigtriangleup→\triangle \vartriangle→\triangle \bigtriangledown→\nabla
    \hslash→\hbar \varkappa→\kappa \varGamma→\Gamma \varDelta→\Delta \varPhi→\Phi \varOmega→\Omega
    \dfrac→\frac \tfrac→\frac \cfrac→\frac \dbinom→\binom \tbinom→\binom \stackrel→\overset \substack→\matrix
    \widehat→\hat \widetilde→\tilde \overline→\bar \overrightarrow→\vec \sp→^ \sb→_ \qquad→\quad \cr→\\
""")

# A command styles its argument, and a switch the rest of its group. Italic is the empty style.
STYLE_COMMANDS = {style: style for style in STYLES} | _pairs(r"""
    \text→\mathrm \textrm→\mathrm \mbox→\mathrm \hbox→\mathrm \operatorname→\mathrm \mathsf→\mathrm
    \mathtt→\mathrm \textup→\mathrm \textnormal→\mathrm \textsf→\mathrm \texttt→\mathrm \textbf→\mathbf
    \bm→\boldsymbol \pmb→\boldsymbol \Bbb→\mathbb \mathds→\mathbb \mathit→ \textit→ \mathnormal→
""")
STYLE_SWITCHES = _pairs(r"\rm→\mathrm \sf→\mathrm \tt→\mathrm \bf→\mathbf \cal→\mathcal \it→ \mit→")

# Environment -> the delimiters that it draws.
FENCED_ENVIRONMENTS = {
    "pmatrix": ("(", ")"),
    "bmatrix": ("[", "]"),
    "Bmatrix": ("\\{", "\\}"),
    "vmatrix": ("|", "|"),
    "Vmatrix": ("\\|", "\\|"),
    "cases": ("\\{", ""),
}

# Tokens that change only sizes and small spaces.
INVISIBLE_TOKEN = re.compile(
    r"\\(?:[,;:!>/ -]|(?:display|text|script|scriptscript)style|nonumber|notag|(?:no)?limits|[bB]igg?[lrm]?"
    r"|middle|hfill|math(?:op|bin|rel|ord|open|close|strut)|protect|thinspace|enspace|enskip|strut|tiny|small"
    r"|scriptsize|footnotesize|[lL]arge|boldmath)$|[$~]"
)
# Labels, measured spaces, empty delimiters and the extra height after a row.
INVISIBLE_TEXT = re.compile(
    r"\\(?:label|tag|[hv]space|[hv]?phantom)\s*\*?\s*\{[^{}]*\}"
    r"|\\(?:left|right)\s*\."
    r"|(?<=\\\\)\s*\[[^]]*(?:p ?t|m|x) ?\]"
)
