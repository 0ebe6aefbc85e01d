"""Typst's names for characters, accents, styles and spaces."""

from glyphwise.latex.vocabulary import CAPITAL_GREEK, FUNCTIONS, GREEK


def _named(text: str) -> dict[str, str]:
    """Each word is a character followed by its name."""
    return {word[0]: word[1:] for word in text.split()}


OPERATORS = {name[1:] for name in FUNCTIONS}
# A character that is not here is written as itself, which Typst accepts too. So are ℘ and ⊨,
# whose names differ between versions.
NAMES = {char: name[1:] for name, char in (GREEK | CAPITAL_GREEK).items()} | _named(r"""
    ϵepsilon.alt εepsilon ϑtheta.alt ϖpi.alt ϱrho.alt ςsigma.alt ϕphi.alt φphi
    /\/ #\# $\$ &\& _\_ @\@ "\" '\' ^\^ \\\ −- ∗*
    ∂partial ∇nabla ∞infinity ℓell ℏplanck ′prime ″prime.double ‴prime.triple ∀forall ∃exists ∅emptyset ¬not
    ℵaleph ℘℘ ℜRe ℑIm ıdotless.i ȷdotless.j ∠angle △triangle □square ⊤top ⊥bot ♭flat ♯sharp ♮natural
    ‖|| ⋮dots.v ⋱dots.down …dots ⋯dots.c ∵because ∴therefore
    ±plus.minus ∓minus.plus ×times ÷div ⋅dot ∘compose ∙bullet.op ⋆star ⊗times.o ⊕plus.o ⊖minus.o ⊙dot.o
    ∧and ∨or ∩inter ∪union ⊔union.sq ∖without †dagger ‡dagger.double ⋄diamond.small ⋉times.l ⋊times.r
    ≤<= ≥>= ≠!= ≡equiv ≈approx ∼tilde.op ≃tilde.eq ≅tilde.equiv ∝prop ≪<< ≫>> ∈in ∉in.not ∋in.rev
    ⊂subset ⊃supset ⊆subset.eq ⊇supset.eq ⊊subset.neq ⟂perp ≺prec ≻succ ⪯prec.eq ⪰succ.eq ≲lt.tilde ≳gt.tilde
    ≜eq.delta ⊢tack.r ∣divides ∥parallel ≢equiv.not ⊄subset.not ⊈subset.eq.not ≁tilde.not
    →-> ←<- ↔<-> ⇒=> ⇐arrow.l.double ⇔<=> ↦|-> ⟶--> ⟹==> ⟺<==> ↪arrow.r.hook ↑arrow.t ↓arrow.b ⇌harpoons.rtlb
    ⟨chevron.l ⟩chevron.r ⌊floor.l ⌋floor.r ⌈ceil.l ⌉ceil.r
    ∫integral ∬integral.double ∭integral.triple ∮integral.cont ∑sum ∏product ∐product.co ⋃union.big ⋂inter.big
    ⨁plus.o.big ⨂times.o.big ⋀and.big ⋁or.big
""")
NAMES["∅\ufe00"] = "emptyset"
ACCENTS = _named("ˆhat ˜tilde ¯macron \u20d7arrow ˙dot ¨dot.double ˇcaron ˘breve ´acute `grave")
ACCENTS |= _named("\u0302hat ~tilde \u0332overline →arrow ⏞overbrace")
UNDER = _named("\u0332underline ⏟underbrace")
# Words in a character's Unicode name -> how its plain form is styled. The first match counts.
STYLES = {
    "MATHEMATICAL BOLD ITALIC": "bold({})",
    "MATHEMATICAL BOLD": "bold(upright({}))",
    "MATHEMATICAL ITALIC": "italic({})",
    "SCRIPT CAPITAL": "cal({})",
    "SCRIPT SMALL": "cal({})",
    "DOUBLE-STRUCK": "bb({})",
    "FRAKTUR": "frak({})",
    "BLACK-LETTER": "frak({})",
    "SANS-SERIF": "sans(upright({}))",
    "MONOSPACE": "mono({})",
}
# Width in ems -> name
SPACES = {0.0: "", 1 / 6: "thin", 2 / 9: "med", 5 / 18: "thick", 1.0: "quad", 2.0: "wide"}
