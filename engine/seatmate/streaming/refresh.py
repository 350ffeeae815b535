"""Downloading the whole catalog of each selected service."""

import time

from seatmate.streaming import store
from seatmate.streaming.account import create_client, require_account
from seatmate.streaming.store import Download, ServiceCatalog
from seatmate.streaming.watchmode import QuotaError
from seatmate.util.errors import InputError
from seatmate.util.hints import format_command
from seatmate.util.progress import ProgressCallback, discard_progress
from seatmate.util.text import format_count


class Refresh:
    """A refresh in two steps, so that its cost can be shown before most of it is spent.

    The constructor checks the quota, and fetches each service's first page, which has its page
    count. `run` fetches the rest. The stored data changes only when `run` completes.

    Attributes:
        cost: The credits of the whole refresh, first pages included.
        available_credits: The credits that were left before it.

    Raises:
        QuotaError: If `cost` exceeds `available_credits`.
    """

    def __init__(self, progress: ProgressCallback = discard_progress) -> None:
        self._account = account = require_account()
        if not account.services:
            command = format_command("streaming", "services", "NAME")
            raise InputError(f"You have chosen no service yet. Choose yours with: {command}")
        self._progress, self._stage, self._fraction_complete = progress, "Checking the quota", 0.0
        self._client = create_client(account, self._report_progress)
        self.available_credits = self._client.fetch_remaining_credits()
        self._check_cost(len(account.services), "at least ")
        self._first_pages = {
            service: self._client.fetch_page(service, account.region, 1)
            for service in account.services
        }
        self.cost = sum(page.page_count for page in self._first_pages.values())
        self._check_cost(self.cost)

    def describe_cost(self) -> str:
        """Return a sentence with `cost` and `available_credits`."""
        return (
            f"This refresh costs {format_count(self.cost, 'credit')}, of the "
            f"{self.available_credits:,} that you had left this month."
        )

    def run(self, progress: ProgressCallback = discard_progress) -> Download:
        """Fetch the remaining pages, store the result and return it."""
        self._progress, catalogs, fetched_count = progress, [], len(self._first_pages)
        for service, page in self._first_pages.items():
            self._stage, titles, page_number = f"Downloading {service.name}", page.titles.copy(), 1
            # A catalog can grow meanwhile, so each page's own count decides.
            while page_number < page.page_count:
                page_number, fetched_count = page_number + 1, fetched_count + 1
                self._check_cost(fetched_count, "at least ")
                self._fraction_complete = min((fetched_count - 1) / self.cost, 1)
                page = self._client.fetch_page(service, self._account.region, page_number)
                titles += page.titles
            catalogs.append(ServiceCatalog(service, tuple(dict.fromkeys(titles))))
        if store.load_account() != self._account:
            raise InputError("The streaming settings changed during the refresh. Run it again.")
        download = Download(time.time(), tuple(catalogs))
        store.save_download(download)
        return download

    def _report_progress(self, wait_reason: str) -> None:
        self._progress(wait_reason or self._stage, self._fraction_complete)

    def _check_cost(self, cost: int, qualifier: str = "") -> None:
        if cost > self.available_credits:
            raise QuotaError(
                f"A refresh costs {qualifier}{format_count(cost, 'credit')}, and you had "
                f"{self.available_credits:,} left this month. Choose fewer services, or wait."
            )
