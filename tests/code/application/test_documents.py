"""Which Markdown is read, and the requirements that it gives."""

import pytest
from msgspec import msgpack

from graphdb.code.application.documents import reading
from graphdb.code.application.documents.notes import Document

STORY = "As a shopper, I want to pay, so that it is sent."


def read(text, path="PRD.md"):
    summary = reading.parse(path, "", text if isinstance(text, bytes) else text.encode()).summary
    return msgpack.decode(summary, type=Document) if summary else None


def flat(requirements):
    return [x for each in requirements for x in (each, *flat(each.parts))]


def names(text):
    return {each.anchor: each.name for each in flat(read(text).requirements)}


def only(body):
    (found,) = read(f"# Shop\n\n## Checkout\n\n{body}\n").requirements
    assert found.parts == []
    return found


KINDS = {
    "docs/PRD.md": ("# Shop\n## Pay\nBy card.", "Requirement"),
    "docs/checkout_prd.markdown": ("## Pay\nBy card.", "Requirement"),
    "a.md": ("# Shop: Product Requirements\n## Pay\nBy card.", "Requirement"),
    "b.md": ("Checkout PRD\n====\n## Pay\nBy card.", "Requirement"),
    "c.md": ("---\ngraphdb: requirements\n---\n## Pay\nBy card.", "Requirement"),
    "d.md": ('+++\ntype = "PRD"\n+++\n## Pay\nBy card.', "Requirement"),
    "e.md": (f"# Pay\n{STORY}\n## Acceptance criteria\n- It is paid.", "Requirement"),
    "f.md": ("- REQ-1: Pay by card\n- REQ-2: Refund", "Requirement"),
    "requirements/pay.md": ("# Pay\nBy card.", "Requirement"),
    "product/pay.md": ("# Pay\nA customer can pay by card.", "Requirement"),
    "specs/001-pay/spec.md": (f"# Pay\n{STORY}", "Requirement"),
    "x/README.md": ("---\ngraphdb: requirements\n---\n# Pay\nBy card.", "Requirement"),
    "docs/domains/billing.md": ("# Billing\nInvoices.", "ValidationPackage"),
    "product/billing-domain.md": ("# Billing\nInvoices.", "ValidationPackage"),
    "g.md": ("# Domain: Billing\nInvoices.", "ValidationPackage"),
    "h.md": ("---\ndomain: Billing\n---\nInvoices.", "ValidationPackage"),
    "README.md": (f"# Product requirements\n{STORY}\n- REQ-1: Pay\n- REQ-2: Refund", None),
    "CHANGELOG.md": ("# 1.0\n- REQ-1: Pay\n- REQ-2: Refund", None),
    "old/PRD.md": ("---\ngraphdb: ignore\n---\n## Pay\nBy card.", None),
    "older/PRD.md": ("---\ntitle: PRD: old\ngraphdb: false\n---\n## Pay\nBy card.", None),
    "docs/requirements.md": ("# Requirements\n- Python 3.11 or later\n- 2 GB of memory", None),
    "docs/specs/wire.md": ("# Wire format\n## Header\nA reader MUST check it.", None),
    "docs/custom-domain.md": ("# Custom domain\nAdd a CNAME record.", None),
    "docs/features.md": ("# Features\n- Fast\n- Small", None),
    "docs/guide.md": (f"# Guide\n```\n{STORY}\n- REQ-1: Pay\n- REQ-2: Refund\n```", None),
    "docs/prd-instructions.md": ("# How to write a PRD\n## Be brief\nVery.", None),
    "docs/story.md": ("# Story\nAs a [role], I want [thing].\n## Acceptance criteria", None),
    "docs/specs.md": ("# Specs\nWrite them so:\n\nAs a ..., I want ...", None),
    ".github/ISSUE_TEMPLATE/story.md": (f"{STORY}\n## Acceptance criteria\n- [ ] One", None),
}


def test_documents_are_told_from_other_markdown(repo):
    repo.index({path: text for path, (text, _) in KINDS.items()})
    found = dict(
        repo.db.query("MATCH (n:Requirement|ValidationPackage) RETURN n.path, labels(n)[0]")
    )
    assert found == {path: cls for path, (_, cls) in KINDS.items() if cls}
    assert {path for (path,) in repo.db.query("MATCH (f:SourceFile) RETURN f.path")} == set(found)


def test_headings_make_a_tree_without_stock_headings_or_fences():
    assert names(
        "# Shop\n## 1. Overview\n### Market\nBig.\n## 🎯 Goals & Non-Goals\n- Sell\n"
        "## 3. Functional Requirements\n### 3.1 Buying\n#### Checkout [REQ-7]\n"
        "##### Acceptance Criteria\n- Paid\n#### Errors\n```\n# Not one\n- REQ-9: Nor this\n```\n"
        "#### Errors\n### 3.2 Selling\n#### Errors\n### ~~Bartering~~\n"
        "## Out of scope\n### REQ-8 Refunds\n## Open questions\n- REQ-7: by card?\n"
    ) == {
        "buying": "Buying",
        "REQ-7": "Checkout",
        "buying/errors": "Errors",
        "buying/errors[2]": "Errors",
        "selling": "Selling",
        "selling/errors": "Errors",
    }


@pytest.mark.parametrize(
    "text",
    [
        "## REQ-1: Pay by card\n## REQ-2 \u2013 Refund",
        "## Pay by card (REQ-1)\n## Refund {#REQ-2}",
        "## Story 1.1 Pay by card\n- **ID**: REQ-1\n## Story 2 - Refund (Priority: P1)\nID: REQ-2",
        "- **REQ-1**: Pay by card\n- [x] [REQ-2] Refund",
        "1. REQ-1 **Pay by card**: any card.\n2. **REQ-2: Refund.** In full.",
        "**REQ-1: Pay by card**\n\nAny card.\n\nREQ-2: Refund. In full.\n\nREQ-1 comes first.",
        "|ID|Priority|Requirement|\n|-|-|-|\n|REQ-1|P0|Pay by card|\n|`REQ-2`||Refund|",
    ],
)
def test_ids_are_found_in_headings_items_paragraphs_and_rows(text):
    assert names(f"# Shop\n{text}") == {"REQ-1": "Pay by card", "REQ-2": "Refund"}


def test_a_stock_heading_may_be_what_the_product_is_about():
    text = "# To do\n## Features\n### Tasks\n## Notes\nAC:\n- Are kept\n## Timeline\nMay."
    assert list(names(text).values()) == ["Tasks", "Notes"]


def test_items_without_ids_are_requirements_only_where_they_are_listed_as_such():
    text = "# Shop\n## Features\n- **Search**: by name\n- UTF-8 names\n## Cart\n- It is kept\n"
    assert list(names(text).values()) == ["Search", "UTF-8 names", "Cart"]


@pytest.mark.parametrize(
    "body",
    [
        "### Acceptance Criteria\n1. It is paid\n2. It is sent\n### Notes\n- Soon",
        "**Acceptance criteria:**\n- It is paid\n- It is sent\n\nAlso:\n- Soon",
        "**Acceptance Criteria**\n\n* It is\n  paid\n* It is sent",
        "**Priority:** high\n**AC:**\n- It is paid\n  - It is sent",
        "- Definition of done:\n  - It is paid\n  - It is sent\n- Soon",
        "- [ ] It is paid\n- [x] It is sent\n- Soon",
        "| | |\n|-|-|\n| Acceptance criteria | It is paid<br>It is sent |",
        "### Acceptance criteria\n| # | Criterion |\n|-|-|\n| 1 | It is paid |\n| 2 | It is sent |",
    ],
)
def test_criteria(body):
    assert only(body).criteria == ["It is paid", "It is sent"]


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("Given a cart\nWhen I pay\nThen it is sent\nAnd billed", ""),
        ("- **Given** a cart\n- **When** I pay\n- **Then** it is sent\n- **And** billed", ""),
        (
            "### Scenario: Card\n- Given a cart\n- When I pay\n- Then it is sent\n- And billed",
            "Card: ",
        ),
        ("**Scenario: Card**\n\nGiven a cart\nWhen I pay\nThen it is sent\nAnd billed", "Card: "),
        (
            "```\nScenario: Card\nGiven a cart\nWhen I pay\nThen it is sent\nAnd billed\n```",
            "Card: ",
        ),
        ("**Scenario: Card**\nGiven a cart\nWhen I pay\nThen it is sent\nAnd billed", "Card: "),
    ],
)
def test_a_scenario_is_one_criterion(body, name):
    criterion = f"{name}Given a cart When I pay Then it is sent And billed"
    assert only(f"{body}\n\n{body}").criteria == [criterion, criterion]


@pytest.mark.parametrize(
    "body",
    [
        STORY,
        f"**User Story:** {STORY}",
        f"### User stories\n- {STORY}",
        "> **As a** shopper,\n> **I want** to pay,\n> **so that** it is sent.",
        "- **As a** shopper,\n- **I want** to pay,\n- **so that** it is sent.",
    ],
)
def test_stories(body):
    found = only(f"As a rule it is quick.\n\n{body}")
    assert (found.stories, found.paragraphs) == ([STORY], ["As a rule it is quick."])


@pytest.mark.parametrize(
    ("body", "flags"),
    [
        ("Feature flag: `new_pay`", ["new_pay"]),
        ("**Flags:** new-pay, pay.v2 (off by default)", ["new-pay", "pay.v2"]),
        ("It ships behind the `newPay` feature flag.", ["newPay"]),
        ("It is gated by NEW_PAY.", ["NEW_PAY"]),
        ("### Feature flags\n- `new_pay`: shows `PayView`\n- `old_pay`", ["new_pay", "old_pay"]),
        ("| Flag | Default |\n|-|-|\n| new_pay | off |", ["new_pay"]),
        ("Feature flag: none", []),
        ("Feature flag: N/A", []),
        ("Feature flag: to be decided", []),
        ("We flag `big_orders` for review. Use the `--force` flag. A red flag is shown.", []),
    ],
)
def test_flags(body, flags):
    assert list(only(body).flags) == flags


def test_a_table_of_flags_gates_the_requirements_that_it_names():
    text = "## R1 Pay\n## R2 Ship\n## Feature flags\n| Flag | For |\n|-|-|\n| `new_pay` | R1 |"
    assert [list(each.flags) for each in read(text).requirements] == [["new_pay"], []]


def test_a_row_has_its_columns():
    text = f"| ID | Name | Story | Acceptance criteria | Flag |\n|-|-|-|-|-|\n| US-1 | Pay | {STORY} | - A<br>- B | pay |"  # noqa: E501
    (found,) = read(text).requirements
    assert (found.name, found.line, found.stories) == ("Pay", 3, [STORY])
    assert (found.criteria, found.flags) == (["A", "B"], {"pay": 3})


def test_a_document_about_one_feature_is_itself_the_requirement():
    (found,) = read(f"---\nid: PAY-1\nflag: new_pay\n---\n# PRD: Pay\n{STORY}").requirements
    assert (found.anchor, found.name, found.line, [*found.flags]) == (
        "PAY-1",
        "Pay",
        5,
        ["new_pay"],
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_from_windows(encoding):
    text = "---\ngraphdb: requirements\n---\n# Shop\n## Café\n- [ ] Open\n"
    assert read(text.replace("\n", "\r\n").encode(encoding), "a.md") == read(text, "a.md")


def test_a_word_of_many_parts_is_read_like_any_other():
    word = "a." * 5000 + "a-" * 5000
    assert only(f"A flag is {word}").paragraphs == [f"A flag is {word}"]


def test_bad_front_matter_is_reported_with_its_line_and_costs_only_itself(repo):
    repo.index(
        {
            "PRD.md": "---\nowner: me\ntitle: PRD: Shop\n---\n## Pay\n## Ship",
            "notes.md": "---\ntitle: Notes\ngraphdb: yes\n---\n",
        }
    )
    assert [(p.path, p.line) for p in repo.report.problems] == [("PRD.md", 3), ("notes.md", 3)]
    assert repo.names("Requirement") == {"PRD.md#pay", "PRD.md#ship"}


def test_a_requirement_stays_the_same_node_when_its_document_is_rearranged(repo):
    def nodes():
        return dict(repo.db.query("MATCH (r:Requirement) RETURN r.qualified_name, id(r)"))

    repo.index({"PRD.md": "# Shop\n## 1. Buying\n### REQ-1 Pay\n## 2. Selling"})
    before = nodes()
    repo.edit({"PRD.md": "# Store\n\n## 1. Selling\n### REQ-1 Pay by card\n## 2. Buying"})
    assert nodes() == before
    query = "MATCH (r {requirement_id: 'REQ-1'})-[:Parent]->(p) RETURN r.name, r.line, p.name"
    assert list(repo.db.query(query)) == [("Pay by card", 4, "Selling")]


@pytest.mark.parametrize("title", ["", "# Stories", "# Shop: user stories", "# Requirements"])
@pytest.mark.parametrize("bullet", ["- ", ""])
def test_each_of_a_list_of_stories_is_a_requirement(title, bullet):
    stories = [STORY, "As an admin, I want to ban members."]
    text = "\n\n".join([title, *(bullet + each for each in stories)])
    found = read(text, "user-stories.md").requirements
    assert [each.stories for each in found] == [[each] for each in stories]
