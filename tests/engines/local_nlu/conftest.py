import pytest

RASA = """\
nlu:
- intent: order
  examples: |
    - a [twelve ounce](size) [latte](drink) please
    - get me a [sixteen ounce](size) [mocha](drink)
    - I want a [small](size) [joe]{"entity": "drink", "value": "coffee"}
    - track order [AB123](code)
    - track order [XY900](code) now
- intent: travel
  examples: |
    - go from [Oslo]{"entity": "city", "role": "origin"} to [Lima]{"entity": "city", "role": "goal"}
    - travel to [Oslo]{"entity": "city", "role": "goal"} from [Rome]{"entity": "city", "role": "origin"}
    - fly to [Rome]{"entity": "city", "role": "goal", "group": "2"} afterwards
- intent: greet
  examples: |
    - hello
    - good morning
- lookup: city
  examples: |
    - Oslo
    - Lima
    - Rome
    - La Paz
- regex: code
  examples: |
    - [A-Z]{2}\\d{3}
"""


@pytest.fixture
def rasa_file(tmp_path):
    path = tmp_path / "data" / "nlu.yml"
    path.parent.mkdir()
    path.write_text(RASA)
    return path
