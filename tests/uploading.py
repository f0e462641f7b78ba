"""Bringing files in through the Data page, as a user does."""

from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from driving import settle


def send(page, *paths):
    """Upload files, or one folder, from a page with a drop zone, and wait for the review."""
    is_folder = len(paths) == 1 and paths[0].is_dir()
    before = page.url
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a folder" if is_folder else "Choose files").click()
    chooser.value.set_files(paths)
    page.wait_for_url(lambda url: url != before and "upload=" in url)
    settle(page)


def confirm(page, name=None):
    """Press Import on a review, and return the new dataset's id."""
    if name:
        page.get_by_label("Dataset name").fill(name)
    page.get_by_role("button", name="Import", exact=True).click()
    link = page.locator("#imported a").first
    expect(link).to_be_visible()
    settle(page)
    return parse_qs(urlsplit(link.get_attribute("href")).query)["dataset"][0]


def upload(server, page, *paths, name=None):
    """As someone already signed in: upload, accept what is proposed, and return the dataset's id.

    The page is left offering the links "Define the cohort" and "Choose a cut-off".
    """
    server.open(page, "/data")
    send(page, *paths)
    return confirm(page, name)
