import pytest

from doublecross.storage import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_text_is_the_same_however_it_was_saved(encoding):
    assert decode("{Zo\u00eb}\r\n2\r\n".encode(encoding)) == "{Zo\u00eb}\n2\n"


def test_bytes_that_are_not_text_are_refused_unless_they_are_only_to_be_shown():
    with pytest.raises(UnicodeDecodeError):
        decode(b"Zo\xeb!")
    assert (decode(b"Zo\xeb!", "replace"), decode(b"")) == ("Zo\ufffd!", "")
