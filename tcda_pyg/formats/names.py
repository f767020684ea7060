"""What exports usually call their columns, and how a column is reached in a row."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from tcda_pyg.core.words import column_key

PRODUCTS = "product productname producttitle app appname apptitle 商品 商品名称 产品 产品名称"
# Best first, without case, spaces and punctuation. A "title" is the whole thread's, and a
# "headline" is the first line of one post.
_NAMES = {
    "text": "text fulltext body message content comment commenttext commentbody messagetext "
    "posttext postcontent postbody commentcontent messagecontent messagebody textoriginal "
    "textdisplay utterance tweet review reviewtext sentence post msg "
    "内容 评论内容 评论 正文 文本 reviewbody reviewcontent tweettext rawcontent textcontent "
    "contenttext commenttextdisplay postcomments "
    "微博正文 微博内容 评论文本 回复内容 评价内容 弹幕内容",
    "id": "id idstr commentid tweetid messageid utteranceid replyid statusid reviewid cid "
    "rpid 评论标识号 msgid postid 评论id 编号",
    "parent": "parent parentid replyto replytoid inreplyto inreplytoid parentcommentid "
    "parentpostid parentmessageid replytopostid replytocommentid replytomessageid "
    "inresponsetotweetid inreplytotweetid inreplytostatusidstr inreplytostatusid "
    "父评论id 父id 回复id replytocid replytomsgid commentparentid parentcid parentrpid "
    "上级评论id 上级评论 父级评论id",
    "speaker": "speaker author user username authorname screenname sender from by name nickname "
    "authordisplayname authorusername usernickname userscreenname commentauthor postauthor "
    "uname reviewer reviewername commenter account 用户名 用户昵称 发送者昵称 昵称 用户 "
    "作者 评论者 speakerid authorid userid role",
    "conversation": "conversationid conversation threadid thread linkid dialogueid dialogid "
    "discussionid topicid submissionid storyid videoid chatid root postid "
    "noteid awemeid contentid bvid weiboid submissionname 微博id 视频id",
    "title": "videotitle linktitle threadtitle topictitle storytitle articletitle movietitle "
    f"视频标题 {PRODUCTS}",
    "headline": "title posttitle submissiontitle reviewtitle reviewheadline headline 标题",
}
NAMES = {role: tuple(names.split()) for role, names in _NAMES.items()}
# The columns that a user can name.
ROLES = ("id", "parent", "speaker", "text", "conversation", "title")
# Beside a comment, in a table that joins comments with what they are comments on.
FIRST_POST_TEXTS = (
    "selftext postselftext submissionselftext submissiontext submissionbody posttext postbody "
    "postcontent"
)
FIRST_POST_SPEAKERS = "postauthor submissionauthor"
PROSE = re.compile(r"(?:[^\W\d]+\W* ){2}\w|[\u4e00-\u9fff]{6}")
ABSENT: Any = object()


def match_columns(header: Iterable[str], named: Mapping[str, str]) -> dict[str, str]:
    """Return the header's name for each role that it has. ``named`` overrides the usual names."""
    header = list(header)
    # A nested field that was flattened to "snippet.textOriginal" goes by its last part too.
    by_key = {column_key(name.rpartition(".")[2]): name for name in header[::-1] if _unwraps(name)}
    by_key |= {column_key(name): name for name in reversed(header)}
    columns = {
        role: name if name in header else by_key[column_key(name)]
        for role, name in named.items()
        if column_key(name) in by_key
    }
    for role, names in NAMES.items():
        free = (by_key[n] for n in names if n in by_key and by_key[n] not in columns.values())
        if role not in named and (name := next(free, None)):
            columns[role] = name
    return columns


def _unwraps(name: str) -> bool:
    return name.startswith(("snippet.", "data.", "attributes.")) and name.count(".") == 1


@lru_cache(maxsize=1024)
def usual_columns(keys: tuple[str, ...]) -> dict[str, str]:
    return match_columns(keys, {})


def reach(fields: Any, path: str, default: Any = None) -> Any:
    """Return the field that a name such as ``snippet.textOriginal`` leads to."""
    if path in fields:
        return fields[path]
    for step in path.split("."):
        if not isinstance(fields, dict) or step not in fields:
            return default
        fields = fields[step]
    return fields
