"""Users' text as LaTeX that needs no further packages, and their LaTeX as plain text."""

import re
import unicodedata
from collections.abc import Callable

# Each word is a sign followed by its spelling.
_IN_MATHEMATICS = r"""
    α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa λ\lambda μ\mu
    ν\nu ξ\xi οo π\pi ρ\rho σ\sigma ς\varsigma τ\tau υ\upsilon φ\varphi χ\chi ψ\psi ω\omega
    ΑA ΒB Γ\Gamma Δ\Delta ΕE ΖZ ΗH Θ\Theta ΙI ΚK Λ\Lambda ΜM ΝN Ξ\Xi ΟO Π\Pi ΡP Σ\Sigma ΤT
    Υ\Upsilon Φ\Phi ΧX Ψ\Psi Ω\Omega
    −- ′' << >> || \\backslash ≤\le ≥\ge ≈\approx ±\pm ×\times ·\cdot ∞\infty √\surd →\to ℓ\ell ‖\|
    †^\dagger °^\circ ⁺^+ ⁻^- ⁰^0 ¹^1 ²^2 ³^3 ⁴^4 ⁵^5 ⁶^6 ⁷^7 ⁸^8 ⁹^9
    ₀_0 ₁_1 ₂_2 ₃_3 ₄_4 ₅_5 ₆_6 ₇_7 ₈_8 ₉_9
"""
# Braces prevent ligatures, and keep [ and * from the \\ that ends the row above.
_IN_TEXT = r"""
    #\# $\$ %\% &\& _\_ {\{ }\} [{[} ]{]} *{*} --{} ''{} `\`{} ^\^{} ~\~{} "\texttt{\char34}
    –--{} —---{} …\dots{} ‘{}` ’' “{}`` ”'' ß\ss{} ø\o{} Ø\O{} æ\ae{} ł\l{} Ł\L{}
    Æ\AE{} œ\oe{} Œ\OE{} ı\i{} £\pounds{} €\texteuro{} ¥\textyen{} ¢\textcent{} §\S{} ¶\P{}
    ©\copyright{} ®\textregistered{} ¡\textexclamdown{} ¿\textquestiondown{} ‰\textperthousand{}
"""
_SPELLINGS = {word[0]: f"${{{word[1:]}}}$" for word in _IN_MATHEMATICS.split()}
_SPELLINGS |= {word[0]: word[1:] for word in _IN_TEXT.split()}
_SIGNS = {word[1:]: word[0] for word in _IN_MATHEMATICS.split() if word[1] in "\\^_"}
_SIGNS |= {r"\epsilon": "ε", r"\phi": "φ", r"\leq": "≤", r"\geq": "≥", r"\ne": "≠"}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def escape(text: str) -> str:
    pieces: list[str] = []
    for sign in unicodedata.normalize("NFD", text):
        if pieces and sign == "\u0338" and pieces[-1] == "=":  # NFD takes ≠ apart
            pieces[-1] = r"${\ne}$"
        elif pieces and sign == "\u0302" and pieces[-1].startswith("$"):  # as on an estimate of β
            pieces[-1] = f"$\\hat{{{pieces[-1][1:-1]}}}$"
        elif pieces and sign in _ACCENTS:
            pieces[-1] = f"\\{_ACCENTS[sign]}{{{pieces[-1]}}}"
        else:
            pieces.append(_SPELLINGS.get(sign) or _unlisted(sign))
    return "".join(pieces)


def in_segments(source: str, text: Callable[[str], str], formula: Callable[[str], str]) -> str:
    """Convert LaTeX, with one function for each `$formula$` and another for the text between."""
    segments = re.split(r"((?<!\\)\$(?:\\.|[^$\\])+\$)", source)
    return "".join((formula if n % 2 else text)(part) for n, part in enumerate(segments))


def as_text(source: str) -> str:
    """Return the nearest plain text to LaTeX, for formats that cannot typeset it."""

    def spell(found: re.Match[str]) -> str:
        token = found[0]
        if token in _SIGNS:
            return _SIGNS[token]
        if found["name"]:  # with an argument it is a style, such as \mathrm, and else a word
            return "" if source.startswith("{", found.end()) else found["name"]
        if found["sign"]:
            return " " if found["sign"] in ",;: " else found["sign"]
        return {"~": " ", "--": "–", "$": "", "{": "", "}": ""}.get(token, token)

    source = re.sub(r"\\hat\s*\{?(\\[A-Za-z]+|\w)\}?", "\\1\u0302", source)
    return re.sub(r"\\(?P<name>[A-Za-z]+)|\\(?P<sign>.)|[_^]\d|--|[~${}]", spell, source)


def _unlisted(sign: str) -> str:
    """What the standard fonts lack is shown by its code, so that the table still compiles."""
    if sign.isascii():
        return sign
    plainer = unicodedata.normalize("NFKC", sign)
    return f"(U+{ord(sign):04X})" if plainer == sign else escape(plainer)
