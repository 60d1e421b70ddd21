import random
import uuid
from abc import ABC, abstractmethod


class PaymentMethod(ABC):
    @abstractmethod
    def charge(self, cents: int) -> str:
        """Take the money, and return the payment's reference."""


class Card(PaymentMethod):
    def charge(self, cents: int) -> str:
        # Stands in for the card provider's sandbox, which often times out.
        if random.random() < 0.4:
            raise TimeoutError("the card provider did not answer")
        return new_reference("card")


class Invoice(PaymentMethod):
    def charge(self, cents: int) -> str:
        return new_reference("invoice")


def payment_method(name: str) -> PaymentMethod:
    return Card() if name == "card" else Invoice()


def new_reference(prefix: str) -> str:
    return f"{prefix}-{uuid.uuid4().hex[:8]}"


def legacy_surcharge(cents: int) -> int:
    return cents * 2 // 100
