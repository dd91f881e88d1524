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
like likes want wants stay stays once 이다 입니다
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
"""

#: These announce that something held otherwise before.
CHANGES = "move switch replace migrate rename deprecate retire"

#: Each line names one thing.
SYNONYMS = """
database db 数据库 データベース 데이터베이스 datenbank base+de+datos
postgres postgresql pg
kubernetes k8s
javascript js
typescript ts
repository repo repositorio 仓库 リポジトリ
pr pull+request merge+request mr
directory dir folder carpeta 目录
config configuration setting 配置 設定
documentation doc manual+page dokumentation documentación 文档 ドキュメント
environment env 环境 環境
variable var
dependency dep library package
authentication auth authenticate login
application app
function func method
annotation hint
add added
error exception failure
delete remove erase drop
edit modify change touch alter 修改
store storage retain retention stored kept save live held hold located persist reside put 保存 存放
require mandatory required compulsory obligatory
run execute ran launch 运行 执行 実行 실행 ejecutar
write written wrote 编写 写 schreiben geschrieben escribir
build built compile
send sent
answer reply response respond responde 回答 回复
ask confirm confirmation permission
before prior first 之前 前
maximum max limit cap at+most up+to
minimum min at+least
own maintain owner maintainer responsible
primary main+database
deploy deployment ship 部署 デプロイ 배포
test spec prueba 测试 テスト 테스트
commit check+in 提交 コミット 커밋
indent indentation 缩进 インデント 들여쓰기
comment 注释 コメント
log logging logger 日志 ログ
timeout time+out
expire expiry expiration ttl
explain explanation
approve approval sign+off
license licence
character char column+width
money currency price
secret credential
ci continuous+integration pipeline
"""

#: Each line holds rival answers to one question. A `/` joins names of the same answer, and an
#: indented line goes on from the one before.
RIVALS = """
tab/制表符/タブ/탭 space/空格/スペース/공백
single double
enable/on+by+default/启用/开启/有効 disable/off/禁用/关闭/無効
allow/permit/okay/fine forbid/forbidden/ban/prohibit/disallow
optional require
public private
automatic/automatically/auto/自动/自動 manual/manually/by+hand/手动/手動
sync/synchronous/blocking async/asynchronous
absolute relative
short/brief/briefly/concise/terse/small/tiny long/detailed/verbose/large/big/thorough
dark light
lowercase/lower+case uppercase/upper+case snake+case camelcase/camel+case pascalcase kebab+case
rebase squash
master main trunk develop
utc local+time
monday/周一/月曜日 tuesday/周二/火曜日 wednesday/周三/水曜日 thursday/周四/木曜日
  friday/周五/金曜日 saturday sunday
hourly/every+hour daily/every+day/once+a+day/每天/毎日 nightly/night weekly/every+week/每周/毎週
  monthly/every+month/每月/毎月 quarterly yearly/annually
english/inglés/englisch/anglais/英文/英语/英語/영어 german/deutsch
  spanish/español french/français chinese/中文 japanese/日本語 korean/한국어
british american
postgres mysql mariadb sqlite oracle mongodb/mongo dynamodb cassandra cockroachdb mssql
redis memcached valkey
npm yarn pnpm bun
pip poetry uv pipenv conda pdm
maven gradle bazel
webpack vite esbuild rollup parcel
jest vitest mocha jasmine
pytest unittest
cypress playwright selenium
black ruff flake8 pylint yapf
eslint biome
react vue svelte angular
django flask fastapi rails express
rest graphql grpc soap
json yaml/yml toml xml csv protobuf
kafka rabbitmq sqs nats
aws gcp/google+cloud azure heroku vercel netlify
jenkins github+actions circleci travis gitlab+ci
nginx caddy traefik
alpine debian ubuntu
mit gpl agpl bsd apache
python java golang rust ruby kotlin swift php javascript typescript node
lf crlf
"""

#: Each line holds different subjects, however alike the rest of two facts is.
SUBJECTS = """
production/prod/producción/生产/本番 staging development/dev/desarrollo/开发/開発 locally
frontend/front+end/前端/フロントエンド/프론트엔드 backend/back+end/后端/バックエンド/백엔드
unit/单元/単体 integration/集成/結合 e2e/end+to+end smoke
linux macos/mac windows ios android
"""

NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
#: A number after one of these only says which of a series is meant.
SERIES = "fact note item number entry rule step case ticket issue worker writer process thread memo"
#: A number after one of these is a value, wherever it stands.
MEASURES = "port version v level size length width limit maximum minimum timeout"

CJK_FILLER = """
必须 可以 不要 禁止 应该 需要 每次 总是 一律 统一 项目 我们
进行 的 了 请 都 要 在 不 本 把 和 必 行 代码
"""
