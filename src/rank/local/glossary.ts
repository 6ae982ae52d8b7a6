import { type Chunk, isRequest } from "../../conversation/chunk.ts";
import { type Keyword, keywordsOf } from "../../conversation/words.ts";

/** In the order of the glossary's columns after English. */
const SCRIPTS = [/[\u4e00-\u9fff]{2}/, /[\u3041-\u30fa]{2}/, /[\uac00-\ud7a3]{2}/, /[а-я]{3}/];
const SAMPLED_MESSAGES = 60;
const SAMPLED_CHARS = 300;

/** Returns, for each glossary word in the task, its spellings in the other languages of the conversation. */
export function translate(task: string, chunks: readonly Chunk[]): Keyword[][][] {
  const talk = chunks
    .filter((chunk) => isRequest(chunk) || chunk.role === "assistant")
    .slice(-SAMPLED_MESSAGES)
    .map((chunk) => chunk.text.slice(0, SAMPLED_CHARS))
    .join("\n");
  const [taskColumns, talkColumns] = [columnsOf(task), columnsOf(talk)];
  const from = taskColumns.at(-1) ?? 0;
  const to = talkColumns.filter((column) => column !== from);
  if (to.length === 0) return [];

  const inTask = new Set(keywordsOf(task).map(({ hash }) => hash));
  const isInTask = (word: string): boolean =>
    from === 0 || from === SCRIPTS.length
      ? keywordsOf(word).some(({ hash }) => inTask.has(hash))
      : task.includes(word);
  return GLOSSARY.trim()
    .split("\n")
    .map((line) => line.split("|"))
    .filter((row) => row[from]?.split(" ").some(isInTask))
    .map((row) => to.flatMap((column) => row[column]?.split(" ") ?? []).map(keywordsOf));
}

/** English, and each other language whose script is in the text. */
function columnsOf(text: string): number[] {
  return [0, ...SCRIPTS.flatMap((script, index) => (script.test(text) ? index + 1 : []))];
}

/**
 * Everyday words of programming: English | Chinese | Japanese | Korean | Russian.
 * Code and tool output are in English whatever language people talk in, so a task is searched for in both.
 */
const GLOSSARY = `
account|账户 账号|アカウント|계정|аккаунт
address|地址|アドレス|주소|адрес
agent|代理 智能体|エージェント|에이전트|агент
archive|归档 压缩包|アーカイブ|아카이브|архив
argument parameter|参数|引数 パラメータ|인자 매개변수 파라미터|аргумент параметр
array|数组|配列|배열|массив
async|异步|非同期|비동기|асинхронный
auth|认证 鉴权 授权|認証 認可|인증|аутентификация авторизация
backup|备份|バックアップ|백업|бэкап резервный
batch|批量|バッチ 一括|배치 일괄|батч
branch|分支|ブランチ|브랜치|ветка веток
browser|浏览器|ブラウザ|브라우저|браузер
bug|缺陷|バグ 不具合|버그|баг
build|构建 打包|ビルド|빌드|сборка
button|按钮|ボタン|버튼|кнопка
cache|缓存|キャッシュ|캐시|кэш кеш
call|调用|呼び出|호출|вызов
check|检查|チェック 検査|검사 체크|проверка
cleanup|清理|片付 クリーンアップ|정리|очистка
client|客户端|クライアント|클라이언트|клиент
color|颜色|カラー|색상|цвет
column|列名|カラム|컬럼|столбец колонка
command|命令|コマンド|명령|команда
comment|注释 评论|コメント|주석 댓글|комментарий
commit|提交|コミット|커밋|коммит
compile|编译|コンパイル|컴파일|компиляция
component|组件|コンポーネント|컴포넌트|компонент
concurrent parallel|并发 并行|並行 並列|동시 병렬|параллельный
config setting|配置 设置|設定|설정|конфиг настройка
conflict|冲突|競合 コンフリクト|충돌|конфликт
connection|连接|接続|연결|соединение подключение
container|容器|コンテナ|컨테이너|контейнер
coverage|覆盖率|カバレッジ|커버리지|покрытие
crash panic|崩溃|クラッシュ|크래시|падение падает
create|创建|作成|생성|создание
database|数据库|データベース|데이터베이스|база бд
default|默认|デフォルト 既定|기본값|умолчанию
delete remove|删除 移除|削除|삭제 제거|удаление
dependency|依赖|依存|의존|зависимость
deploy|部署|デプロイ|배포|деплой развёртывание
deprecated|弃用 废弃|非推奨|폐기|устаревший
design|设计|設計|설계|дизайн
directory folder|目录 文件夹|ディレクトリ フォルダ|디렉터리 디렉토리 폴더|каталог папка директория
disable|禁用 关闭|無効|비활성|отключение выключить
docs documentation|文档|ドキュメント 文書|문서|документация
download|下载|ダウンロード|다운로드|скачивание
duplicate|重复|重複|중복|дубликат дублирование
empty|为空|空文字|비어|пустой
enable|启用 开启|有効|활성화|включение
encoding|编码|エンコード|인코딩|кодировка
endpoint interface|接口 端点|エンドポイント インターフェース|엔드포인트 인터페이스|эндпоинт интерфейс
env environment|环境|環境|환경|окружение
error|错误 报错|エラー|오류 에러|ошибка ошибок
event|事件|イベント|이벤트|событие
example|示例 例子|サンプル|예제 예시|пример
exception|异常|例外|예외|исключение
export|导出|エクスポート|내보내기|экспорт
fail|失败|失敗|실패|сбой упал
feature|功能|機能|기능|фича
field|字段|フィールド|필드|поле
file|文件|ファイル|파일|файл
filter|过滤 筛选|フィルタ|필터|фильтр
fix|修复|修正|수정|исправление починить
flag option|选项 标志|フラグ オプション|플래그 옵션|флаг опция
format|格式|フォーマット 形式|형식 포맷|формат
function|函数|関数|함수|функция
generate|生成|生成|생성|генерация
guide|指南|ガイド|가이드|руководство
header|请求头 头部|ヘッダ|헤더|заголовок
hook|钩子|フック|후크|хук
image|图片 镜像|画像 イメージ|이미지|изображение образ
implement|实现|実装|구현|реализация
import|导入|インポート|임포트|импорт
index|索引|インデックス|인덱스|индекс
init|初始化|初期化|초기화|инициализация
input|输入|入力|입력|ввод
install|安装|インストール|설치|установка
invalid|无效 非法|不正|잘못된|некорректный невалидный
issue ticket|工单|チケット イシュー|이슈 티켓|тикет
job task|任务|ジョブ タスク|태스크|задача
key|密钥|キー|키값|ключ
layout|布局|レイアウト|레이아웃|вёрстка
library|类库|ライブラリ|라이브러리|библиотека
limit|限制 上限|制限 上限|제한|лимит ограничение
link|链接|リンク|링크|ссылка
lint|静态检查|リント|린트|линтер
list|列表|リスト 一覧|목록|список
load|加载|読み込 ロード|로드|загрузка
lock|加锁 锁定 死锁|ロック|잠금|блокировка
log|日志|ログ|로그|лог журнал
login|登录|ログイン|로그인|логин вход
loop|循环|ループ|루프|цикл
memory|内存|メモリ|메모리|память
merge|合并|マージ|병합 머지|слияние мерж
message|消息|メッセージ|메시지|сообщение
method|方法|メソッド|메서드|метод
metric|指标|メトリクス|지표 메트릭|метрика
migration|迁移|移行 マイグレーション|마이그레이션|миграция
missing|缺少 缺失|不足|누락|отсутствует
mock|模拟|モック|모킹|мок
model|模型|モデル|모델|модель
module|模块|モジュール|모듈|модуль
network|网络|ネットワーク|네트워크|сеть
node|节点|ノード|노드|узел нода
notification|通知|通知|알림|уведомление
output|输出|出力|출력|вывод
package|软件包 包名|パッケージ|패키지|пакет
page|页面|ページ|페이지|страница
parse|解析|パース 解析|파싱|парсинг разбор
password|密码|パスワード|비밀번호|пароль
path|路径|パス|경로|путь
performance|性能|性能 パフォーマンス|성능|производительность
permission|权限|権限|권한|права разрешение
plan|计划 方案|計画|계획|план
plugin|插件|プラグイン|플러그인|плагин
port|端口|ポート|포트|порт
process|进程|プロセス|프로세스|процесс
prompt|提示词|プロンプト|프롬프트|промпт
provider|提供商|プロバイダ|프로바이더|провайдер
proxy|代理|プロキシ|프록시|прокси
push|推送|プッシュ|푸시|пуш
query|查询|クエリ|쿼리|запрос
queue|队列|キュー|대기열|очередь
race|竞态|レース|경쟁|гонка
record|记录|レコード|레코드|запись
refactor|重构|リファクタ|리팩터 리팩토|рефакторинг
release|发布|リリース|릴리스|релиз
rename|重命名 改名|リネーム|이름변경|переименование
render|渲染|レンダリング 描画|렌더링|рендер отрисовка
replace|替换|置換|치환 교체|замена
repository|仓库|リポジトリ|저장소|репозиторий
request|请求|リクエスト|요청|запрос
response|响应|レスポンス|응답|ответ
restart|重启|再起動|재시작|перезапуск
retry|重试|リトライ 再試行|재시도|повтор ретрай
return|返回|戻り値|반환|возврат
revert rollback|回滚 撤销|ロールバック|롤백|откат
review|审查 评审|レビュー|리뷰 검토|ревью
route|路由|ルーティング|라우트|маршрут роут
rule|规则|ルール 規則|규칙|правило
save|保存|保存|저장|сохранение
schedule|定时 调度|スケジュール 定期|스케줄|расписание
schema|表结构|スキーマ|스키마|схема
script|脚本|スクリプト|스크립트|скрипт
search|搜索|検索|검색|поиск
security|安全|セキュリティ|보안|безопасность
server|服务器 服务端|サーバ|서버|сервер
service|服务|サービス|서비스|сервис служба
session|会话|セッション|세션|сессия
shutdown stop|停止|停止 終了|종료 중지|остановка
size|大小|サイズ|크기|размер
skip|跳过|スキップ 飛ば|건너|пропуск
sort|排序|ソート|정렬|сортировка
spec|规范 规格|仕様 スペック|사양 명세|спецификация
start startup|启动|起動|시작|запуск
state status|状态|状態 ステータス|상태|состояние статус
storage|存储|ストレージ|스토리지|хранилище
string|字符串|文字列|문자열|строка
style|样式|スタイル|스타일|стиль
sync|同步|同期|동기화|синхронизация
table|表格 数据表|テーブル|테이블|таблица
tag|标签|タグ|태그|тег
template|模板|テンプレート|템플릿|шаблон
temp tmp|临时|一時|임시|временный
test|测试|テスト|테스트|тест
thread|线程|スレッド|스레드|поток
threshold|阈值|閾値|임계|порог
timeout|超时|タイムアウト|타임아웃|таймаут
token|令牌|トークン|토큰|токен
tool|工具|ツール|도구|инструмент
trace|追踪 跟踪|トレース|추적|трассировка
transaction|事务|トランザクション|트랜잭션|транзакция
translation|翻译|翻訳|번역|перевод
type|类型|タイプ|타입|тип
update|更新|更新|업데이트|обновление
upload|上传|アップロード|업로드|выгрузка
user|用户|ユーザ|사용자|пользователь
validate|校验 验证|検証 バリデーション|검증|валидация
variable|变量|変数|변수|переменная
version|版本|バージョン|버전|версия
warning|警告|警告|경고|предупреждение
window|窗口|ウィンドウ|윈도우|окно
workflow|工作流|ワークフロー|워크플로|воркфлоу
`;
