"""The terms of a text. They are stored, so a change here is a change of the format."""

from collections import Counter

import pytest

from graphdb.values.words import term_counts

TERMS = {
    "The cat, the hat.": "the cat the hat",
    "readFile": "read file readfile",
    "read_file READ_FILE": "read file readfile read file readfile",
    "__init__ _ __": "init",
    "os.path-like/x": "os path like x",
    "parseHTTPResponse": "parse http response parsehttpresponse",
    "userIDs URLsToVisit": "user ids userids urls to visit urlstovisit",
    "XMLAsset isA": "xml asset xmlasset is a isa",
    "sha256 2024 UTF8Codec": "sha 256 sha256 2024 utf 8 codec utf8codec",
    "Café Cafe\u0301 STRASSE Straße": "cafe cafe strasse strasse",
    "Łódź Øre İstanbul": "lodz ore istanbul",
    "ΟΔΟΣ οδός имяФайла": "οδοσ οδοσ имя фаила имяфаила",
    "\uff21\uff22 \ufb01n": "ab fin",
    "東京都": "東 京 都 東京 京都",
    "猫。犬": "猫 犬",
    "getデータ2": "get デ ー タ デー ータ 2",
    "ｶﾞｽ": "ガ ス ガス",
    "한국": "한 국 한국",
    "हिन्दी भाषा": "हिन्दी भाषा",
    "a\0b\x01c 🙂": "a b c",
    "": "",
}


@pytest.mark.parametrize("text", TERMS)
def test_terms(text):
    assert term_counts(text) == Counter(TERMS[text].split())


def test_only_strings_and_lists_of_them_have_terms():
    assert term_counts(["a", 1, "b a"]) == {"a": 2, "b": 1}
    assert not any(map(term_counts, (None, 12, b"bytes", True, [])))
