"""What apps write in the place of a deleted message."""

_PHRASES = """
This message was deleted|This message has been deleted|You deleted this message|Message deleted
This message was deleted by admin|This message was deleted by an admin|This message was unsent
You deleted this message as admin|The message has been deleted|You unsent a message
Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Nachricht gelöscht
Se eliminó este mensaje|Eliminaste este mensaje|Este mensaje fue eliminado|Mensaje eliminado
Este mensaje ha sido eliminado|Ce message a été supprimé|Vous avez supprimé ce message
Message supprimé|Esta mensagem foi apagada|Mensagem apagada|Você apagou esta mensagem
Você apagou essa mensagem|Essa mensagem foi apagada|Esta mensagem foi eliminada
Questo messaggio è stato eliminato|Hai eliminato questo messaggio|Messaggio eliminato
Dit bericht is verwijderd|Je hebt dit bericht verwijderd|U hebt dit bericht verwijderd
Bericht verwijderd|Ta wiadomość została usunięta|Wiadomość usunięta|Detta meddelande har raderats
Denne besked blev slettet|Denne meldingen ble slettet|Tämä viesti poistettiin
Tato zpráva byla odstraněna|Acest mesaj a fost șters|Bu mesaj silindi|Bu mesajı sildiniz
Pesan ini telah dihapus|Pesan ini dihapus|Anda menghapus pesan ini|Tin nhắn này đã bị xóa
Данное сообщение удалено|Это сообщение удалено|Вы удалили данное сообщение|Сообщение удалено
Вы удалили это сообщение|Це повідомлення видалено|Αυτό το μήνυμα διαγράφηκε
تم حذف هذه الرسالة|لقد حذفت هذه الرسالة|حذفت هذه الرسالة|הודעה זו נמחקה|מחקת את ההודעה הזו
यह मैसेज डिलीट कर दिया गया है|这条消息已被删除|此消息已删除|消息已删除|此訊息已刪除|你已刪除此訊息
このメッセージは削除されました|メッセージが削除されました|メッセージの送信を取り消しました
삭제된 메시지입니다|메시지가 삭제되었습니다
"""
_WORDS = ("deleted", "Deleted", "removed", "message deleted", "deleted message", "redacted")

DELETIONS = frozenset(
    [
        layout.format(phrase)
        for phrase in _PHRASES.strip().replace("\n", "|").split("|")
        for layout in ("{}", "{}.", "{}。", "({})", "[{}]")
    ]
    + [layout.format(word) for word in _WORDS for layout in ("[{}]", "<{}>")]
)
"""A message whose whole text is one of these is a system line."""
