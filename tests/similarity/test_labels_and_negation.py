"""Facts as instruction files have them, and negation in other languages. All are invented."""

import pytest

from edgar.memory.similarity import NEAR, relatedness, terms

LEAD_IN = "Before you hand over a change to the warehouse scanner firmware: "


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (LEAD_IN + "charge the battery", LEAD_IN + "update the wiring diagram"),
        ("Seed: `bin/rake db:seed --trace`", "Migrate: `bin/rake db:migrate --trace`"),
        ("`paint-s` - Small paint worker", "`paint-xl` - Small paint worker pool"),
        ("**bin/pack** - Quick helper for crates", "**bin/ship** - Quick helper for labels"),
        ("Handy targets: `mage site:build all`", "Handy targets: `mage site:clean all`"),
        ("Lint: `cargo clippy`", "Lint docs: `cargo clippy --doc`"),
        ("Run the tests with `mix test`", "Run the smoke tests with `mix test --only smoke`"),
    ],
)
def test_items_of_one_list_are_no_rivals_however_alike_a_model_finds_them(a, b):
    assert relatedness(a, b, cosine=0.9) < NEAR
    assert relatedness(b, a, cosine=0.9) < NEAR


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (LEAD_IN + "charge the battery", LEAD_IN + "never charge the battery"),
        (LEAD_IN + "wait 5 minutes", LEAD_IN + "wait 10 minutes"),
        ("Indentation: tabs", "Indentation: spaces"),
        ("Line length: 88", "Maximum line length: 120"),
        ("Mascot: otter", "Mascot: heron"),
        ("Style: Quotes: single", "Quotes: double"),
        ("Build: `make all`", "Build: `ninja -C out`"),
        ("Run the tests: `mix test`", "Run the tests: `make check`"),
        ("Run the tests with `mix test`", "Run the tests with `make test`"),
        ("Install packages with `npm ci`", "Always install project packages using `pnpm i`"),
        ("Important: use tabs", "Rule: use spaces"),
        ("Use tabs: they are accessible", "Use spaces: they are portable"),
        ("When deploying: use Ansible", "When deploying: use Puppet"),
        ("Tests: run them in parallel", "Never run the tests in parallel"),
    ],
)
def test_a_contradiction_under_a_label_is_still_held(a, b):
    assert relatedness(a, b) >= NEAR
    assert relatedness(b, a) >= NEAR


@pytest.mark.parametrize(
    ("rule", "opposite"),
    [
        ("배포는 금요일에 한다", "배포는 금요일에 하지 않는다"),
        ("세미콜론을 쓴다", "세미콜론을 쓰지 않는다"),
        ("로그를 남기세요", "로그를 남기지 마세요"),
        ("테스트는 병렬로 실행합니다", "테스트는 병렬로 실행하지 않습니다"),
        ("주말에 배포해요", "주말에 배포 안 해요"),
        ("캐시를 지울 수 있다", "캐시를 지울 수 없다"),
        ("金曜日にデプロイします", "金曜日にデプロイしません"),
        ("周五发布", "周五别发布"),
        ("可以删除缓存", "不能删除缓存"),
        ("Cuma günü dağıtım yap", "Cuma günü dağıtım yapma"),
        ("Noktalı virgül kullanılır", "Noktalı virgül kullanılmaz"),
        ("V pátek nasazujeme", "V pátek nenasazujeme"),
        ("Удаляй ветки", "Никогда не удаляйте ветки"),
        ("Usuń gałąź po scaleniu", "Nie usuwaj gałęzi po scaleniu"),
        ("Käytämme puolipisteitä", "Emme käytä puolipisteitä"),
        ("Cancella i rami", "Non cancellare i rami"),
        ("Borra las ramas", "Nunca borres las ramas"),
        ("Gebruik puntkomma's", "Gebruik nooit puntkomma's"),
        ("शुक्रवार को डिप्लॉय करें", "शुक्रवार को डिप्लॉय न करें"),
        ("انشر يوم الجمعة", "لا تنشر يوم الجمعة"),
        ("ใช้แท็บ", "ห้ามใช้แท็บ"),
        ("Retries are safe", "Retries are unsafe"),
    ],
)
def test_a_rule_and_its_negation_are_rivals(rule, opposite):
    assert relatedness(rule, opposite) >= NEAR
    assert relatedness(opposite, rule) >= NEAR
    assert set(terms(rule)) & set(terms(opposite))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("배포는 금요일에 한다", "회의는 오전에 하지 않는다"),
        ("로그를 남기지 마세요", "비밀번호를 공유하지 마세요"),
        ("Use non-blocking git commands", "Amend commits: `git commit --amend`"),
        ("Nie usuwaj gałęzi", "Nie zmieniaj migracji"),
    ],
)
def test_a_negation_alone_makes_no_rival(a, b):
    assert relatedness(a, b) < NEAR
