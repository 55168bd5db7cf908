"""Tokens that are known by their vendor's prefix. The list was measured against the rules of gitleaks."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from compound_kb.redact import values
from compound_kb.redact.values import Secret


class Vendor(NamedTuple):
    name: str
    prefixes: str
    body: str = r"[A-Za-z0-9]{20}[\w-]*"
    lead: str = ""  # what stands before a mark that is not at the start


_WIDE = r"[\w=-]{20,}(?:\.[\w=-]{6,})*"
_BASE64 = r"[\w+/=-]{32,}"
_HEX = r"[a-fA-F0-9]{32,}[\w-]*"
_VENDORS = (
    Vendor("API key", "sk-", r"(?=[\w-]{0,200}\d)(?:(?:ant|proj|svcacct|admin|or|lf)-[\w-]{16,}|[A-Za-z0-9]{20,})"),
    Vendor("API key", "gsk_ xai- pplx- r8_ tvly- fw_ nvapi- pcsk_ lsv2_pt_ lsv2_sk_ csk-"),
    Vendor("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_"),
    Vendor("GitHub token", "github_pat_", r"\w{22,}"),
    Vendor(
        "GitLab token", "glpat- gldt- glrt- glptt- glcbt- glft- glffct- glimt- glagent- gloas- glsoat- GR1348941", _WIDE
    ),
    Vendor("AWS key", "AKIA ASIA ABIA ACCA A3T", r"[A-Z0-9]{16,17}\b"),
    Vendor("AWS key", "ABSK bedrock-api-key-", _BASE64.replace("32", "28")),
    Vendor("Google key", "AIza ya29. GOCSPX- 1//0", r"[\w-]{28,}(?:\.[\w-]{6,})*"),
    Vendor("Azure secret", "Q~", r"[\w~.-]{31,34}", r"[\w~.]{3}\d"),
    Vendor("Authress key", ".acc_ .acc-", r"[a-z\d-]{10,32}\.[\w+/=-]{30,}", r"\b[a-z]{2,8}_\w{5,30}\.\w{4,6}"),
    Vendor("Alibaba key", "LTAI", r"[A-Za-z0-9]{16,20}\b"),
    Vendor("Slack token", "xoxa- xoxb- xoxc- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-", r"(?=[\w-]{0,40}\d)[\w-]{11,}"),
    Vendor("Stripe key", "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_", r"[A-Za-z0-9+/]{16,}=*"),
    Vendor("payment key", "sq0atp- sq0csp- EAAA duffel_test_ duffel_live_", _WIDE),
    Vendor("payment key", "FLWSECK- FLWSECK_TEST-", r"[A-Za-z0-9]{12}[\w-]*"),
    Vendor("Shopify token", "shpat_ shpca_ shppa_ shpss_", _HEX),
    Vendor("shipping key", "shippo_live_ shippo_test_ EZAK EZTK"),
    Vendor("registry token", "npm_ hf_ api_org_ rubygems_ CLOJARS_ AKCp cmVmd", r"[A-Za-z0-9]{30,}"),
    Vendor("registry token", "pypi-AgE dckr_pat_ dckr_oat_", _WIDE),
    Vendor("mail key", "SG.", r"[\w-]{20,}\.[\w-]{30,}"),
    Vendor("mail key", "xkeysib- xsmtpsib-", _HEX),
    Vendor("mail key", "-us", r"\d{1,2}\b", r"[a-f0-9]{32}"),
    Vendor("Twilio key", "SK", r"[a-fA-F0-9]{32}\b"),
    Vendor("Telegram token", ":AA", r"[\w-]{32,}", r"\d{6,16}"),
    Vendor("vault token", "s.", r"(?=[A-Za-z]*\d)(?![a-z]{2,}[A-Z][a-z]{3})[A-Za-z0-9]{24}\b"),
    Vendor("Discord token", "MT Mj Mz ND NT Nj Nz OD OT", r"[\w-]{22,26}\.[\w-]{6}\.[\w-]{27,}"),
    Vendor("Facebook token", "|", r"[\w-]{27,40}", r"\b\d{15,16}"),
    Vendor("Facebook token", "EAAM EAAC EAAB EAAG", r"[A-Za-z0-9]{80,}"),
    Vendor("hosting token", "dop_v1_ doo_v1_ dor_v1_ sbp_ dapi pul-", _HEX),
    Vendor("hosting token", "HRKU- fo1_ tk-us- sha256~ sb_secret_ tskey- dnkey-", _WIDE),
    Vendor("hosting token", "pscale_tkn_ pscale_pw_ pscale_oauth_", r"[\w=.-]{31,}[\w=-]"),
    Vendor("hosting token", "fm1a_ fm1r_ fm2_", _BASE64),
    Vendor("hosting token", "nfp_ rnd_ pnu_ ico- bkua_ CCIPAT_"),
    Vendor("hosting token", "sm_aat_ sm_pat_ sm_sat_", r"[A-Za-z0-9]{16,}"),
    Vendor("Cloudflare key", "v1.0-", r"[a-f0-9]{24}-[a-f0-9]{100,}"),
    Vendor("Terraform token", ".atlasv1.", _WIDE, r"[A-Za-z0-9]{14}"),
    Vendor("vault token", "hvs. hvb. hvr. dp.pt. dp.sa. dp.ct. dp.st. AGE-SECRET-KEY-1", r"(?:\w{1,12}\.)?" + _WIDE),
    Vendor("1Password key", "ops_eyJ", _BASE64),
    Vendor("1Password key", "A3-", r"[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}\b"),
    Vendor("monitoring token", "glc_ glsa_ eyJrIjoi sntrys_ sntryu_", _BASE64),
    Vendor("monitoring token", "NRAK- NRII- NRJS- dt0c01.", r"[\w-]{19,}(?:\.\w{64})?"),
    Vendor("service token", "lin_api_ ntn_ PMAK- rdme_ p8e- squ_ sqp_ sqa_ s-s4t2ud- s-s4t2af- phx_"),
    Vendor("service token", "ATATT3 ATCTT3 ATBB fio-u- sgp_ figd_ tfp_ AQVN pat-na1- pat-eu1-", _WIDE),
    Vendor("service token", "API-", r"[A-Z0-9]{26,}\b"),
    Vendor("service token", "pat. sat.", r"[\w-]{22}\.\w{24}\.\w{20,}"),
    Vendor("service token", "_mmk", r"\b", r"[A-Za-z0-9]{6}_[A-Za-z0-9]{29}"),
    Vendor("Airtable token", "pat", r"[A-Za-z0-9]{14}\.[a-f0-9]{64}"),
    Vendor("signed token", "eyJ", r"[\w-]{10,2000}+\.(?:eyJ[\w-]{10,}\.[\w-]{16,}|[\w-]*(?:\.[\w-]{16,}){3})"),
    Vendor("signed token", "ZXlK", r"[\w+/=-]{44,}"),
    Vendor(
        "private key", "LS0tLS1CRUdJTiBSU0EgUFJJVkFURS LS0tLS1CRUdJTiBQUklWQVRF LS0tLS1CRUdJTiBFQyBQUklWQVRF", _BASE64
    ),
)
_BY_PREFIX = {prefix: vendor for vendor in _VENDORS for prefix in vendor.prefixes.split()}
# With every character of a token turned into `a`, a long word is found as plain text, many times faster.
_SHAPES = bytes(ord("a" if chr(code).isalnum() or chr(code) in "_-+=~" else " ") for code in range(256))
_LONG_WORD = b"a" * 18
_WORDS = r"(?:[A-Z]?[a-z]{2,14}+(?![a-z])|[A-Z]{2,14}+(?![A-Za-z])|[_=+-]++(?:[a-z](?![a-z])|\d{1,4}(?!\w))?)++"
_HASH = r"[a-f\d-]+"
_REACH = 40  # how far a prefix may stand before the token's first long word


def secrets(text: str) -> list[Secret]:
    shapes = text.encode("ascii", "replace").translate(_SHAPES)
    if _LONG_WORD not in shapes:
        return []
    words = {
        text[max(0, found.start() - _REACH) : found.end()].rsplit(None, 1)[-1].rpartition('"')[2]
        for found in re.finditer(_LONG_WORD + b"a*", shapes)
        if _may_be_token(text[found.start() : found.end()])
    }
    near = " ".join(word for word in words if not re.fullmatch(_HASH, word))
    return list(_with_prefixes(text, filter(near.__contains__, _BY_PREFIX))) if near else []


def _with_prefixes(text: str, suspected: Iterable[str]) -> Iterator[Secret]:
    for prefix in suspected:
        mark, vendor = re.escape(prefix), _BY_PREFIX[prefix]
        # The prefix comes first where it can, since a pattern that opens with plain text is searched for quickly.
        opening = vendor.lead + mark if vendor.lead else rf"{mark}(?<!(?<![\\%])(?<!%\w)[A-Za-z0-9]{mark})"
        for found in re.finditer(f"{opening}(?:{vendor.body})", text):
            if _may_be_token(found[0] if vendor.lead else found[0].removeprefix(prefix)):
                yield Secret(*found.span(), vendor.name, not values.is_example(found[0]))


@lru_cache(maxsize=4096)
def _may_be_token(word: str) -> bool:
    """False for a name made of words."""
    return not re.fullmatch(_WORDS, word)
