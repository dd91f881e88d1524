"""Synonyms, rivals and subjects, for recall and the gate. A `+` joins the words of a phrase."""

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


def synonym_groups() -> list[list[str]]:
    """The names of each thing that has more than one."""
    joined = [names.split("/") for names in (RIVALS + SUBJECTS).split() if "/" in names]
    return [*(line.split() for line in SYNONYMS.strip().splitlines()), *joined]
