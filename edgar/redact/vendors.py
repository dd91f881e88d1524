"""Tokens that are known by how they start.

A row has the kind, the prefixes, the pattern of the rest, and an example of the rest. There
`<a36>` stands for 36 random letters and digits (`h` hexadecimal, `u` upper case, `d` digits,
`s` base64 for URLs). Lengths are loose on purpose: vendors change them.
"""

_ALNUM = "[A-Za-z0-9]"
_HEX = "[0-9a-fA-F]"
_SAFE = r"[\w-]{20,}+"
_PADDED = r"[\w+/=-]{20,}+"
_DOTTED = r"[\w-]{8,}+(?:\.[\w-]++){0,4}+"

VENDORS = (
    # Models
    ("Anthropic key", "sk-ant-", r"[\w-]{16,}+", "oat01-<s95>"),
    ("API key", "sk- sk_ rk-", r"[\w-]{16,}+", "<a48>"),
    (
        "model vendor key",
        "gsk_ xai- pplx- r8_ fw_ csk- pcsk_ tgp_v1_ nvapi- tvly- jina_",
        _SAFE,
        "<a48>",
    ),
    (
        "model vendor key",
        "lsv2_pt_ lsv2_sk_ wandb_v1_ esecret_ llx- e2b_ sess- ek_",
        _SAFE,
        "<a40>",
    ),
    ("model vendor key", "pa- fc- rt_", r"[\w.-]{32,}+", "<a43>"),
    ("Hugging Face token", "hf_ hf_oauth_ api_org_", _ALNUM + "{30,}+", "<a34>"),
    # Code hosts and CI
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{20,}+", "<a36>"),
    (
        "GitLab token",
        "glpat- gldt- glrt- glptt- glcbt- glft- gloas- glsoat- glagent- glimt- GR1348941",
        _DOTTED,
        "<a20>",
    ),
    ("Atlassian token", "ATATT ATCTT ATBB BBDC-", _PADDED, "<a60>=<u8>"),
    ("CI token", "CCIPAT_ CCIPRJ_ bkua_ bkaa_ sqp_ squ_ sqa_ sgp_ tfp_", _SAFE, "<h40>"),
    # Package registries
    ("npm token", "npm_", _ALNUM + "{30,}+", "<a36>"),
    ("PyPI token", "pypi-", r"[\w-]{40,}+", "AgEIcHlwaS5vcmc<s70>"),
    ("registry token", "rubygems_ dckr_pat_ dckr_oat_ CLOJARS_ jsrp_ jsrw_", _SAFE, "<h48>"),
    ("registry token", "AKCp cmVmdGtu", _ALNUM + "{40,}+", "<a69>"),
    ("registry token", "oy2", "[a-z0-9]{43}(?![A-Za-z0-9])", "<h43>"),
    ("registry token", "cio", _ALNUM + "{32}(?![A-Za-z0-9])", "<a32>"),
    # Clouds and hosting
    (
        "AWS key",
        "AKIA ASIA ABIA ACCA",
        "[A-Z0-9]{16}(?![A-Za-z0-9])(?:[,:\t ][A-Za-z0-9+/]{40}(?![\\w+/]))?",
        "<u16>",
    ),
    (
        "AWS key",
        "ABSK bedrock-api-key- IQoJb3JpZ2lu FwoGZXIvYXdz",
        "[A-Za-z0-9+/=]{60,}+",
        "<a110>",
    ),
    ("Google key", "AIza", r"[\w-]{30,}+", "<s35>"),
    ("Google token", "ya29. GOCSPX- 1//0 AQ.Ab", r"(?:\w\.)?" + _SAFE, "<s60>"),
    ("cloud token", "dop_v1_ doo_v1_ dor_v1_ dapi pul- sbp_ pnu_", _HEX + "{32,}+", "<h64>"),
    ("cloud token", "LTAI AKID", _ALNUM + "{16,32}(?![A-Za-z0-9])", "<a20>"),
    ("cloud token", "hvs. hvb. hvr. dp.pt. dp.st. dp.sa. dp.ct. atlasv1.", _DOTTED, "<s90>"),
    (
        "cloud token",
        "HRKU- nfp_ vcp_ vck_ vercel_blob_rw_ rnd_ tskey- cfut_ cfat_ fo1_ napi_",
        _SAFE,
        "<a40>",
    ),
    ("cloud token", "fm2_ fm1r_ ops_ glc_ glsa_", _PADDED, "<a80>"),
    (
        "database token",
        "pscale_tkn_ pscale_pw_ pscale_oauth_ sb_secret_ AVNS_ npg_ xau_",
        r"[\w-]{12,}+",
        "<a32>",
    ),
    # Payment
    ("Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", "[A-Za-z0-9+/=]{10,}+", "<a24>"),
    (
        "payment token",
        "sq0atp- sq0csp- rzp_live_ FLWSECK- pdl_live_ access-production- access-sandbox-",
        r"[\w-]{14,}+",
        "<a22>",
    ),
    ("payment token", "access_token$production$", r"\w++\$\w++", "<h16>$<h32>"),
    ("payment token", "EAAA", r"[\w-]{56,}+", "<a60>"),
    ("Shopify token", "shpat_ shpss_ shpca_ shppa_", _ALNUM + "{30,}+", "<h32>"),
    # Chat and mail
    (
        "Slack token",
        "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxo- xoxc- xoxd- xapp- xoxe.xoxp-",
        r"[\w%-]{10,}+",
        "<d12>-<d12>-<a24>",
    ),
    ("SendGrid key", "SG.", r"[\w-]{16,}+\.[\w-]{16,}+", "<s22>.<s43>"),
    ("mail key", "xkeysib- xsmtpsib- mlsn.", _SAFE, "<h64>-<a16>"),
    ("mail key", "key-", _ALNUM + r"{32}(?![\w-])", "<h32>"),
    ("mail key", "re_", _ALNUM + "{8}_" + _ALNUM + "{20,}+", "<a8>_<a24>"),
    ("Twilio key", "SK", _HEX + "{32}(?![A-Za-z0-9])", "<h32>"),
    ("Meta token", "EAA", _ALNUM + "{80,}+", "<a120>"),
    # Other services
    (
        "service token",
        "lin_api_ lin_oauth_ ntn_ figd_ figu_ sntrys_ sntryu_ phx_ PMAK- CFPAT- sl.u.",
        _PADDED,
        "<a43>",
    ),
    (
        "service token",
        "NRAK- NRII- NRAA- pat-na1- pat-eu1- apify_api_ rdme_ xaat- waka_ ddapp_ dt0c01.",
        _DOTTED,
        "<a32>",
    ),
    ("service token", "secret_", _ALNUM + "{40,}+", "<a43>"),
    ("service token", "sl.", r"[\w-]{100,}+", "<s136>"),
    ("service token", "pat", _ALNUM + r"{14}\." + _HEX + "{64}", "<a14>.<h64>"),
    ("private key", "AGE-SECRET-KEY-1", "[A-Z0-9]{50,}+", "<u58>"),
    (
        "JWT",
        "eyJ sk.eyJ",
        r"[\w-]{8,}+={0,2}\.[\w-]*+={0,2}(?:\.[\w-]*+){1,3}(?<!\.)",
        "<s33>.eyJ<s60>.<s43>",
    ),
)

#: Tokens without a fixed start: the kind, the whole pattern and an example.
SHAPES = (
    ("Telegram token", r"(?<!\d)\d{8,11}:A[\w-]{34}(?![\w-])", "<d10>:AA<s33>"),
    (
        "Discord token",
        r"(?<![\w-])[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,40}(?![\w-])",
        "M<a25>.<a6>.<a38>",
    ),
    ("mail key", r"\b[0-9a-f]{32}-us\d\d?\b", "<h32>-us<d2>"),
    ("cloud token", r"(?<![\w~.-])[\w~.-]{3}\dQ~[\w~.-]{31,34}", "<a3>8Q~<a34>"),
)
