"""The vocabulary: each token, the character that it prints and the arguments that it takes.

The order of `VOCABULARY` gives a new tokenizer its ids. A trained model keeps its own in `tokenizer.json`.
"""

from string import ascii_letters, digits


def _named(text: str) -> dict[str, str]:
    """Each word is a command's name followed by the character that it prints."""
    return {"\\" + word[:-1]: word[-1] for word in text.split()}


def _plain(text: str) -> dict[str, str]:
    return {char: char for char in text}


def _commands(text: str) -> list[str]:
    return ["\\" + word for word in text.split()]


GREEK = _named(
    "alphaα betaβ gammaγ deltaδ epsilonϵ varepsilonε zetaζ etaη thetaθ varthetaϑ iotaι kappaκ lambdaλ muμ "
    "nuν xiξ piπ varpiϖ rhoρ varrhoϱ sigmaσ varsigmaς tauτ upsilonυ phiϕ varphiφ chiχ psiψ omegaω"
)
CAPITAL_GREEK = _named("GammaΓ DeltaΔ ThetaΘ LambdaΛ XiΞ PiΠ SigmaΣ UpsilonΥ PhiΦ PsiΨ OmegaΩ")
ORDINARY = _plain("./!?|@") | _named(
    "partial∂ nabla∇ infty∞ ellℓ hbarℏ prime′ forall∀ exists∃ emptyset∅ neg¬ alephℵ wp℘ Reℜ Imℑ imathı "
    "jmathȷ angle∠ triangle△ square□ top⊤ flat♭ sharp♯ natural♮ |‖ %% ## $$ && __ vdots⋮ ddots⋱ because∵ "
    "therefore∴"
)
BINARY = {"+": "+", "-": "−", "*": "∗"} | _named(
    "pm± mp∓ times× div÷ cdot⋅ circ∘ bullet∙ star⋆ otimes⊗ oplus⊕ ominus⊖ odot⊙ wedge∧ vee∨ cap∩ cup∪ "
    "sqcup⊔ setminus∖ dagger† ddagger‡ diamond⋄ ltimes⋉ rtimes⋊"
)
RELATION = _plain("=<>:") | _named(
    "leq≤ geq≥ neq≠ equiv≡ approx≈ sim∼ simeq≃ cong≅ propto∝ ll≪ gg≫ in∈ notin∉ ni∋ subset⊂ supset⊃ "
    "subseteq⊆ supseteq⊇ subsetneq⊊ perp⟂ prec≺ succ≻ preceq⪯ succeq⪰ lesssim≲ gtrsim≳ doteq≐ triangleq≜ "
    "vdash⊢ models⊨ rightarrow→ leftarrow← leftrightarrow↔ Rightarrow⇒ Leftarrow⇐ Leftrightarrow⇔ mapsto↦ "
    "longrightarrow⟶ Longrightarrow⟹ Longleftrightarrow⟺ hookrightarrow↪ uparrow↑ downarrow↓ "
    "rightleftharpoons⇌"
)
OPENING = _plain("([") | _named("{{ langle⟨ lfloor⌊ lceil⌈")
CLOSING = _plain(")]") | _named("}} rangle⟩ rfloor⌋ rceil⌉")
PUNCTUATION = _plain(",;")
DOTS = _named("ldots… cdots⋯")
INTEGRALS = _named("int∫ iint∬ iiint∭ oint∮")
SUMS = _named("sum∑ prod∏ coprod∐ bigcup⋃ bigcap⋂ bigoplus⨁ bigotimes⨂ bigwedge⋀ bigvee⋁")
LIMITS = _commands("lim max min sup inf det gcd Pr limsup liminf")
FUNCTIONS = LIMITS + _commands(
    "sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan log ln lg exp arg dim ker deg"
)

CHARACTERS = (
    _plain(ascii_letters + digits) | GREEK | CAPITAL_GREEK | ORDINARY | BINARY | RELATION
    | OPENING | CLOSING | PUNCTUATION | DOTS | INTEGRALS | SUMS
)  # fmt: skip

STYLES = _commands("mathrm mathbf boldsymbol mathcal mathscr mathbb mathfrak")
ACCENTS = _commands("hat tilde bar vec dot ddot check breve acute grave")
WIDE = dict(
    zip(_commands("hat tilde bar vec"), _commands("widehat widetilde overline overrightarrow"), strict=True)
)
GRIDS = _commands("matrix aligned")

# An argument has no opening brace: its command implies one, and "}" ends it.
ARITY = dict.fromkeys(
    ["_", "^", *STYLES, *ACCENTS, *WIDE.values(), *GRIDS, *_commands("sqrt underline underbrace overbrace")],
    1,
)
ARITY |= dict.fromkeys(_commands("frac binom root overset underset"), 2)

PAD, START, END = "<pad>", "<s>", "</s>"
VOCABULARY = [
    PAD,
    START,
    END,
    "}",
    "&",
    "\\\\",
    "{}",
    "~",
    "\\quad",
    "\\not",
    *ARITY,
    *FUNCTIONS,
    *CHARACTERS,
]
