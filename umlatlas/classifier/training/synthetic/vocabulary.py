"""The words that diagrams are made of."""

from dataclasses import dataclass


def terms(text: str) -> tuple[str, ...]:
    return tuple(term.replace("_", " ") for term in text.split())


@dataclass(frozen=True)
class Language:
    share: float
    nouns: tuple[str, ...]
    fields: tuple[str, ...]
    verbs: tuple[str, ...]
    states: tuple[str, ...]
    roles: tuple[str, ...]
    links: tuple[str, ...]
    yes_no_start_end: tuple[str, ...]

    @property
    def rarest_letter(self) -> str:
        return max("".join(self.nouns + self.fields + self.verbs))


LANGUAGES = (
    Language(
        60,
        terms("""order payment account product cart invoice book loan course ticket flight room booking sensor engine
            wheel game player board card message session report patient vehicle address category review file task
            project event device image node route item stock shipment profile comment schedule bank door display
            order_line credit_card user_account bank_transfer seat motor battery camera document query token shape"""),
        terms("""id name date price status amount title email phone total count type size code description password
            created_at first_name last_name quantity position value level owner colour speed balance start_time"""),
        terms("""create update delete check send validate load save select cancel confirm search add remove open
            close show get set process register calculate print verify enter display notify submit find"""),
        terms("""idle waiting active running pending paid closed open off on ready failed done blocked processing
            cancelled locked shipped approved sleeping logged_in wait_for_card out_of_service connected"""),
        terms("user customer admin manager student teacher clerk guest operator doctor driver system librarian"),
        terms("has owns contains uses manages belongs_to places creates works_for pays includes refers_to"),
        terms("yes no start end"),
    ),
    Language(
        10,
        terms("pedido pagamento conta produto carrinho livro turma veículo endereço relatório tarefa reserva imóvel"),
        terms("id nome data preço valor senha telefone descrição quantidade código situação"),
        terms("criar editar excluir buscar validar enviar cadastrar listar salvar confirmar visualizar"),
        terms("ocioso aguardando ativo pago fechado aberto cancelado em_análise concluído"),
        terms("usuário cliente administrador aluno professor gerente"),
        terms("possui contém realiza pertence usa"),
        terms("sim não início fim"),
    ),
    Language(
        7,
        terms("pedido factura cuenta producto libro préstamo curso vehículo dirección informe venta almacén"),
        terms("id nombre fecha precio estado cantidad correo teléfono código contraseña"),
        terms("crear modificar eliminar buscar validar enviar registrar consultar guardar mostrar"),
        terms("inactivo esperando activo pagado cerrado abierto anulado en_proceso"),
        terms("usuario cliente administrador alumno vendedor empleado"),
        terms("tiene contiene realiza pertenece gestiona"),
        terms("sí no inicio fin"),
    ),
    Language(
        5,
        terms("bestellung rechnung konto artikel buch ausleihe kurs fahrzeug adresse bericht lager steuergerät"),
        terms("nummer name datum preis status menge titel größe betrag kennwort"),
        terms("anlegen ändern löschen suchen prüfen senden speichern anzeigen drucken"),
        terms("bereit wartend aktiv bezahlt geschlossen offen gesperrt in_Arbeit"),
        terms("benutzer kunde verwalter student mitarbeiter fahrer"),
        terms("hat enthält gehört_zu nutzt verwaltet"),
        terms("ja nein start ende"),
    ),
    Language(
        5,
        terms("commande facture compte produit livre emprunt cours voiture adresse moteur réservation panier"),
        terms("id nom date prix état quantité titre prénom montant numéro"),
        terms("créer modifier supprimer chercher valider envoyer ajouter afficher gérer"),
        terms("inactif en_attente actif payé fermé ouvert annulé terminé"),
        terms("utilisateur client administrateur étudiant gérant visiteur"),
        terms("possède contient concerne utilise passe"),
        terms("oui non début fin"),
    ),
    Language(
        5,
        terms("заказ платёж счёт товар книга курс отчёт заявка склад документ корзина договор"),
        terms("номер имя дата цена статус сумма адрес телефон пароль"),
        terms("создать изменить удалить найти проверить отправить сохранить открыть"),
        terms("ожидание активен оплачен закрыт открыт отменён готов в_работе"),
        terms("пользователь клиент администратор студент менеджер оператор"),
        terms("имеет содержит использует оформляет"),
        terms("да нет начало конец"),
    ),
    Language(
        8,
        terms("订单 支付 账户 商品 图书 课程 车辆 地址 报表 任务 购物车 库存 成绩 设备信息"),
        terms("编号 名称 日期 价格 状态 数量 密码 电话 创建时间"),
        terms("创建 修改 删除 查询 验证 发送 保存 显示 提交 审核"),
        terms("空闲 等待中 运行 已支付 已关闭 已取消 就绪 已完成"),
        terms("用户 客户 管理员 学生 教师 系统"),
        terms("拥有 包含 使用 属于 管理"),
        terms("是 否 开始 结束"),
    ),
)

TYPES = terms("int String String boolean double Date float long List<String> Integer string bool char")
COLUMN_TYPES = terms("INT VARCHAR(45) VARCHAR(255) DATETIME TEXT BIGINT DECIMAL(10,2) integer varchar timestamp uuid")
CLASS_SUFFIXES = terms("Service Controller Manager Factory Repository Handler View Impl DAO Builder Adapter Listener")
MODULES = terms("""model view controller service util core api ui domain data config common routes components tests
    persistence security network frontend backend presentation business_logic infrastructure assets middleware""")
MACHINES = terms("""Web_Server Application_Server Database_Server Client_PC Mobile_Device Browser Load_Balancer Docker
    Tomcat Linux_Host Raspberry_Pi Workstation Firewall Cloud JVM Android Mail_Server Gateway Cache Worker Queue""")
STORES = terms("MySQL PostgreSQL MongoDB Redis Database SQLite Storage DB")
PROTOCOLS = terms("HTTP HTTPS TCP/IP JDBC REST USB gRPC LAN SSH MQTT JSON")
METACLASSES = terms("""Class Property Element Port Package Association Component Operation Interface Dependency Actor
    UseCase State Node Artifact Classifier NamedElement Connector Activity Transition Device""")
SIGNALS = terms("CLK RST CS SCK MOSI MISO SDA SCL DATA ADDR WE OE valid ready ack req TX RX Q0 Q1 EN D[7:0]")
PEOPLE = terms("Alice Bob Maria Chen Ivan Fatima John_Smith Paris Berlin Acme A-113 ana@example.org")
MULTIPLICITIES = terms("1 1 * 0..* 1..* 0..1 n 2")
