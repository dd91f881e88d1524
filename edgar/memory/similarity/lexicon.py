"""What the comparison knows about words. A `+` joins the words of a phrase."""

#: Words that carry no subject: grammar in several languages, and the voice of a rule.
FILLER = """
a about all also am an and any anything at be been being both but can could d did do does each
either else ever every everything for from get gets got had has have here i if in into it its just
let ll m may me might my now of on onto only or our ours out please re really s shall should so some
something such t than that the their them then there these they this those through to too up us ve
very via was we were what when where which while who will with would you your by as per under over
always never not no don doesn isn aren won mustn shouldn cannot must avoid remember note currently
still already instead rather without nothing anymore longer directly new project codebase code keep
done go goes make sure way thing things need needs ensure file files follow follows style
like likes want wants stay stays once 이다 입니다 한다 합니다 하지 하세요 해요 해라 하라
해야 하면 된다 됩니다 돼요 것 수 있다 있습니다 항상 반드시
el la los las un una de del en con por para se y o que al siempre nunca debe deben
der die das den dem ein eine einen und oder im ins auf mit von zu für immer nie niemals nicht kein
keine wir werden wird soll sollen muss müssen le les des du une et ou dans avec sur pour ne pas
toujours jamais nous doit os um uma em na não sempre il lo gli di da non mai на в и с не через
всегда никогда
"""
#: After one of these comes a value: "the default branch is …", "use …".
SETTERS = """
is are be use uses used using prefer prefers preferred choose follow follows target targets
es son usa usar usan utiliza está están ist sind nutzt nutzen verwendet verwenden est sont utilise
utiliser é são è sono используем использует используется
使用 采用 是 为 用 使う 使い 使 は 사용한다 사용
"""
PREPOSITIONS = """
in on at to from with by via through as under after every over into
en con por auf mit im dans avec sur em no na через на в
"""
#: Words that are passed over in looking for the grammar word before another.
ARTICLES = "a an the our now only not el la der die das"
#: What follows these is one of many, so that two such facts do not compete.
ADDITIVE = """
support include contain allow accept has have need add check run write edit test log cover provide
implement create handle
"""

#: A label of only these words says how much a fact matters, and not what it is about.
EMPHASIS = """
important critical warning caution attention reminder rule tip update correction fyi nb forbidden
required recommended preference decision convention
"""
#: These pick some things out of all.
NARROWING = "specific particular individual certain selected"

#: These announce that something held otherwise before.
CHANGES = "move switch replace migrate rename deprecate retire"

NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
#: A number after one of these only says which of a series is meant.
SERIES = "fact note item number entry rule step case ticket issue worker writer process thread memo"
#: A number after one of these is a value, wherever it stands.
MEASURES = "port version v level size length width limit maximum minimum timeout"

CJK_FILLER = """
必须 可以 不要 禁止 应该 需要 每次 总是 一律 统一 项目 我们
不能 不得 不可 不准 不许 没有 切勿 严禁 别 勿 没 未 无 进行 的 了 请 都 要 在 不 本 把 和 必 行 代码
"""
