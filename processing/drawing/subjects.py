"""Formulas of kinds that the texts have too few of: chemistry, and words among symbols."""

from glyphwise.processing.drawing.dice import Dice

Tokens = list[str]


def _list(text: str, separator: str = " ") -> list[str]:
    return text.split(separator)


_METALS = _list("H H Na K Ca Mg Al Fe Cu Zn Ag Ba Li Mn Pb Hg Cr Ni Co Sn Ti Si")
_GROUPS = _list("O O O Cl Br I F S N H OH SO4 NO3 CO3 PO4 SO3 HCO3 MnO4 CN NH3")
_MOLECULES = _list("H2O H2O CO2 O2 H2 N2 NH3 CH4 C2H5OH C6H12O6 CH3COOH NO2 SO2 CO H2O2 C2H4 Cl2")
_ARROWS = ["\\rightarrow", "\\rightarrow", "\\longrightarrow", "\\rightleftharpoons", "="]
_WORDS = _list(
    "if,and,or,for,for all,for some,where,with,when,then,otherwise,else,such that,as,in,on,is even,is odd,"
    "since,subject to,almost surely,Area,Volume,mass,speed,distance,time,total,Profit,Cost,rate,mean,"
    "true,false,constant,number of cases,Precision,Recall,softmax,loss,Force,energy,height,width,base",
    ",",
)
_UNITS = _list("m cm km kg g mol s Hz J kJ N Pa V W K mL eV")


def _upright(text: str) -> Tokens:
    return ["\\mathrm", *text.replace(" ", "~"), "}"]


def _substance(dice: Dice) -> Tokens:
    pick = dice.choice
    group, count = pick(_GROUPS), pick(("", "", "2", "3", "4"))
    if count and not (group.istitle() and group.isalpha()):
        group = f"({group})"
    text = pick(_MOLECULES) if dice.chance(0.4) else pick(_METALS) + pick(("", "", "2")) + group + count
    is_ion = dice.chance(0.15)
    tokens = [*pick(("", "", "", "2", "3", "4", "6"))]
    for char in pick(_METALS + _GROUPS) if is_ion else text:
        if not char.isdigit():
            tokens += _upright(char) if char.isalpha() else [char]
        elif tokens[-3:-2] == ["_"]:
            tokens.insert(-1, char)
        else:
            tokens += ["_", char, "}"]
    if is_ion:
        return [*tokens, "^", *pick(("", "2", "3")), pick("+-"), "}"]
    if dice.chance(0.12):
        return [*tokens, "(", *_upright(pick(("aq", "s", "g", "l"))), ")"]
    return tokens + [pick(("\\uparrow", "\\downarrow"))] * dice.chance(0.08)


def reaction(dice: Dice) -> Tokens:
    """A substance or a chemical equation. It looks right, and is seldom balanced."""

    def side() -> Tokens:
        return [token for _ in range(dice.choice((1, 2, 2, 3))) for token in ("+", *_substance(dice))][1:]

    if dice.chance(0.25):
        return _substance(dice)
    arrow = [dice.choice(_ARROWS)]
    return [*side(), *(["\\overset", "\\Delta", "}", *arrow, "}"] if dice.chance(0.12) else arrow), *side()]


def worded(before: Tokens, after: Tokens, dice: Dice) -> Tokens:
    """Join two pieces of mathematics with words, define a word, or give a quantity its unit."""
    word, roll = _upright(dice.choice(_WORDS)), dice.random()
    if roll < 0.5:
        return [*before, *["\\quad"] * dice.chance(0.5), *word, *after]
    if roll < 0.75:
        return [*word, "=", "\\frac", *_upright(dice.choice(_WORDS)), "}", *after, "}"]
    number = str(round(dice.uniform(0, 300), dice.choice((None, 1, 2))))
    per = ["/", *_upright(dice.choice(_UNITS))] * dice.chance(0.3)
    return [*before, "=", *number, *_upright(dice.choice(_UNITS)), *per]
