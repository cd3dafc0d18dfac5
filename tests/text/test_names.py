import pytest

from mtt_tui.text.names import fitted


@pytest.mark.parametrize(
    ("text", "width", "shown"),
    [
        ("book taken for cancel", 30, "book taken for cancel"),
        (
            "I_REQUEST_ACCOUNT_BALANCE taken for I_REQUEST_ACCOUNT_STATEMENT",
            30,
            "…BALANCE taken for …STATEMENT",
        ),
        ("I_ASK_EMAIL_QUERY taken for I_ASK_EMAIL_SEND", 36, "…EMAIL_QUERY taken for …EMAIL_SEND"),
        ("lost_card_payment_fee taken for top_up_payment_fee", 30, "lost_card_… taken for top_up_…"),
        ("missing E_PAYMENT_AMOUNT_IN_LOCAL_CURRENCY", 28, "missing …IN_LOCAL_CURRENCY"),
    ],
)
def test_names_lose_what_they_share_before_what_tells_them_apart(text, width, shown):
    assert fitted(text, width) == shown
