"""The exporters whose columns the usual names do not find, or would take amiss.

To add one, add a ``Layout``. ``nesting`` finds its posts, and ``rows`` reads them.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from tcda_pyg.formats.names import reach, usual_columns

Fields = dict[str, Any]


@dataclass(frozen=True)
class Layout:
    """How one exporter writes a post. Lists of fields are separated by spaces.

    Attributes:
        marks: The file is this exporter's if its posts have all the fields of one of these lists.
        columns: For a role, the fields to try in turn. ``*`` stands for the usual names, which
            also serve every role that is not listed.
        derived: For a role, what works it out from a post and the value in its column.
        html: The text fields that always hold HTML.
        hoisted: The fields whose own fields are the post's ``meta``.
        unused: The fields that only repeat others, and are left out of ``meta``.
        is_notice: Tells what is no one's post, such as "ana joined the channel".
        parent_names: The field by which a parent is named, if that is not its id.
        chat: Whether each post answers the one before.
    """

    name: str
    marks: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    derived: Mapping[str, Callable[[Fields, Any], Any]] = field(default_factory=dict)
    html: str = ""
    hoisted: str = ""
    unused: str = ""
    is_notice: Callable[[Fields], Any] = lambda post: False
    parent_names: str | None = None
    chat: bool | None = None


def _submission_id(post: Fields, name: Any) -> Any:
    # URS gives a submission no id but the one in its link.
    match = re.search(r"/comments/(\w+)/[^/]*/?$", str(post.get("permalink")))
    return name or (match and "title" in post and match[1]) or None


def _submission(post: Fields, name: Any) -> Any:
    parent = str(post.get("parent_id"))
    return name or (parent if parent.startswith("t3_") else None)


def _answered_tweet(post: Fields, parent: Any) -> Any:
    links = post.get("referenced_tweets")
    links = [link for link in links if isinstance(link, dict)] if isinstance(links, list) else []
    return next((link.get("id") for link in links if link.get("type") == "replied_to"), parent)


def _telegram_text(post: Fields, text: Any) -> Any:
    def words(part: Any) -> str:
        if not isinstance(part, dict):
            return str(part)
        own = str(part.get("text", ""))
        return (
            "\n> ".join(["", *own.split("\n")]) + "\n" if part.get("type") == "blockquote" else own
        )

    return "".join(map(words, text)).strip("\n") if isinstance(text, list) else text


def _slack_text(post: Fields, text: Any) -> Any:
    # A bot says its piece in attachments. Those with a link only show another page or message.
    attachments = post.get("attachments")
    parts = [text]
    for item in attachments if isinstance(attachments, list) else ():
        if isinstance(item, dict) and not item.keys() & {"from_url", "is_share", "is_msg_unfurl"}:
            parts += map(item.get, ("pretext", "title", "text"))
    text = "\n".join(map(str, filter(None, parts)))
    # Slack writes <@U12>, <#C34|general> and <https://example.org|a link>.
    return re.sub(
        r"<([@#!]?)(?:[^<>|]*\|)?([^<>]*)>", lambda m: m[1].replace("!", "@") + m[2], text
    )


def _before_the_dot(post: Fields, parent: Any) -> Any:
    # The id of a YouTube reply is its parent's, a dot, and its own.
    return parent or str(post.get(usual_columns(tuple(post)).get("id", ""))).rpartition(".")[0]


def _youtube(*names: str) -> str:
    return " ".join(f"snippet.{at}{n}" for n in names for at in ("", "topLevelComment.snippet."))


REDDIT = Layout(
    "Reddit",
    ("selftext", "subreddit body"),
    {"text": "* selftext", "conversation": "* submission", "speaker": "author *"},
    {
        "id": _submission_id,
        "conversation": _submission,
        # BDFR's and PRAW's words for a deleted account.
        "speaker": lambda post, name: None if name in ("DELETED", "None") else name,
    },
    unused="name replies body_html selftext_html",
)
YOUTUBE = Layout(
    "YouTube comments", ("cid text votes", "cid text reply"), derived={"parent": _before_the_dot}
)
_HACKER_NEWS = Layout(
    "Hacker News",
    ("type by time", "type kids", "type story_id", "type children author", "objectID _tags"),
    {"id": "id objectID", "text": "text comment_text story_text", "parent": "parent_id parent"},
    html="text comment_text story_text",
    unused="children kids options _highlightResult",
    is_notice=lambda item: item.get("deleted") and not (item.get("kids") or item.get("children")),
)
LAYOUTS = (
    _HACKER_NEWS,
    Layout(
        "YouTube API",
        tuple(_youtube("textOriginal", "textDisplay").split()),
        {
            "text": _youtube("textOriginal", "textDisplay"),
            "speaker": _youtube("authorDisplayName"),
            "parent": "snippet.parentId",
            "conversation": "snippet.videoId *",
        },
        html=_youtube("textDisplay"),
        hoisted="snippet snippet.topLevelComment.snippet",
        unused="kind etag topLevelComment textOriginal textDisplay authorDisplayName parentId",
    ),
    YOUTUBE,
    Layout(
        "Discourse",
        ("post_number cooked", "post_number raw"),
        {"text": "cooked raw", "parent": "reply_to_post_number"},
        {"parent": lambda post, number: number or 1},
        html="cooked",
        is_notice=lambda post: str(post.get("post_type")) == "3",
        parent_names="post_number",
    ),
    Layout(
        "Slack",
        ("ts type text", "ts user text"),
        {"parent": "thread_ts", "speaker": "user username bot_id"},
        {"id": lambda post, _: post.get("ts"), "text": _slack_text},
        unused="blocks",
        is_notice=lambda post: str(post.get("subtype")).startswith(("channel_", "group_")),
    ),
    Layout(
        "Discord",
        ("timestamp content author.id attachments", "timestamp content author.id reference"),
        {"parent": "reference.messageId message_reference.message_id"},
        is_notice=lambda post: (
            post.get("type") in ("GuildMemberJoin", "ChannelPinnedMessage", 6, 7)
        ),
    ),
    Layout("Discord", ("AuthorID Author Date Content Attachments",), chat=True),
    Layout(
        "Telegram",
        ("from_id text date", "actor action text", "type from text date_unixtime"),
        {"parent": "reply_to_message_id *", "speaker": "from * from_id"},
        {"text": _telegram_text},
        unused="text_entities",
        is_notice=lambda post: post.get("type") == "service",
    ),
    Layout(
        "Mastodon",
        ("account.acct content",),
        {"speaker": "account.acct", "headline": "spoiler_text"},
        html="content",
        is_notice=lambda post: post.get("reblog") and not post.get("content"),
    ),
    Layout(
        "X",
        ("referenced_tweets", "referenced_tweets.replied_to.id", "extended_tweet", "note_tweet"),
        {
            "text": "note_tweet.text extended_tweet.full_text full_text *",
            "parent": "referenced_tweets.replied_to.id *",
        },
        {"parent": _answered_tweet},
    ),
    Layout(
        "Bilibili",
        ("rpid",),
        {"text": "content.message *", "speaker": "member.uname *", "conversation": "bvid oid"},
        unused="member replies",
    ),
    Layout(
        "Weibo",
        ("rootid reply_comment", "rootid floor_number"),
        {"parent": "reply_comment.id * rootid"},
        unused="reply_comment",
    ),
    Layout(
        "MediaCrawler",
        tuple(f"last_modify_ts {name}" for name in ("desc", "liked_count", "voteup_count")),
        {
            "id": "note_id aweme_id video_id content_id",
            "text": "content_text content desc",
            "conversation": "note_id aweme_id video_id content_id",
            "parent": "",
        },
    ),
    Layout(
        "App Store",
        ("content.label im:rating",),
        {
            "id": "id.label",
            "text": "content.label",
            "headline": "title.label",
            "speaker": "author.name.label",
        },
        is_notice=lambda entry: reach(entry, "im:rating") is None,
    ),
    Layout(
        "WordPress",
        ("content.rendered post",),
        {"text": "content.rendered", "conversation": "post", "speaker": "author_name"},
        html="content.rendered",
    ),
    REDDIT,
)
USUAL = Layout("", html="textDisplay")
