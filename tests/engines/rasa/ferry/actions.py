"""The ferry bot's action. A file `fault` beside it makes it `crash`, or holds the price to say."""

from pathlib import Path

from rasa_sdk import Action


class Price(Action):
    def name(self):
        return "action_price"

    def run(self, dispatcher, tracker, domain):
        file = Path(__file__).with_name("fault")
        if (fault := file.read_text().strip() if file.exists() else "") == "crash":
            raise KeyError("fare")
        device = (tracker.latest_message.get("metadata") or {}).get("device")
        price = fault or (30 if tracker.get_slot("member") else 40)
        dispatcher.utter_message(f"It is {price} euros{f' at the {device}' if device else ''}.")
        return []
