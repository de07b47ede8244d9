import pytest


@pytest.fixture(autouse=True)
def stock_ops_for_parity(request):
    """The suite asks for reference ops in that folder alone, whose files stay as the suite has them."""
    if request.path.parent.name == "parity":
        request.getfixturevalue("reference_ops")
