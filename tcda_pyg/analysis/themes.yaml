# The themes that aspects are sorted into. The words on one line name the same aspect.
Battery:
  - battery, battery life, endurance, battery endurance, 电池, 续航, 电量, 电池续航, 续航能力
  - charging, charge, charging speed, 充电, 充电速度
  - fast charging, fast charge, 快充
  - charger, 充电器
  - power consumption, battery drain, 耗电, 功耗, 掉电
  - standby, 待机
  - range, 续航里程
Camera:
  - camera, 相机, 摄像头
  - photo, photography, taking pictures, take pictures, takes pictures, take photos, taking photos, 拍照, 照片, 摄影, 照相, 拍摄
  - video, video recording, 视频, 录像, 录视频, 摄像
  - imaging, 影像, 成像
  - lens, lenses, 镜头
  - telephoto, zoom, 长焦, 变焦
  - focus, autofocus, 对焦
  - selfie, 自拍
  - night scene, night mode, 夜景
  - portrait, 人像
  - main camera, 主摄
  - wide angle, ultrawide, 广角, 超广角
  - webcam
  - pixel, 像素
Screen:
  - screen, display, 屏幕, 屏, 显示屏
  - brightness, 亮度
  - resolution, 分辨率
  - refresh rate, 刷新率, 高刷
  - picture quality, 画质
  - viewing angle
  - bezel, 黑边
  - crease, 折痕
Sound:
  - sound, audio, 音质, 声音, 音效
  - speaker, loudspeaker, 扬声器, 外放, 喇叭, 音响
  - noise cancelling, noise canceling, noise cancellation, ANC, 降噪
  - microphone, mic, 麦克风
  - bass, 低音
  - volume, 音量
  - noise, 噪音
  - music, soundtrack, 音乐, 配乐
Performance:
  - performance, 性能
  - speed, 速度
  - processor, CPU, chip, 处理器, 芯片
  - memory, RAM, 内存, 运存
  - storage, 存储
  - heat, temperature, 发热, 温度
  - cooling, heat dissipation, thermals, 散热
  - smoothness, fluency, 流畅度
  - gaming, playing games, play games, 打游戏, 玩游戏
  - frame rate, fps, 帧率
  - specs, specifications, configuration, 配置, 参数
  - hardware, 硬件
  - benchmark, 跑分
Software:
  - software, 软件
  - system, OS, operating system, 系统
  - app, application, 应用
  - update, 更新
  - interface, UI, user interface, 界面
  - bug
  - firmware, 固件
  - feature, function, functionality, 功能
  - optimization, optimisation, 优化
  - ads, ad, advertisement, 广告
  - animation, 动画
  - menu, 菜单
  - website, 网站
  - ecosystem, 生态
  - infotainment, 车机
  - navigation, 导航
Connectivity:
  - signal, reception, 信号
  - wifi, wi-fi
  - bluetooth, 蓝牙
  - network, 网络
  - connection, connectivity, 连接
  - GPS
  - 5G
  - NFC
  - modem, baseband, 基带
  - port, 接口
Design:
  - design, 设计
  - appearance, looks, styling, 外观, 颜值, 外形
  - colour, color, 颜色, 配色
  - size, 尺寸, 大小
  - weight, 重量
  - thickness, 厚度
  - form factor
  - body, 机身, 车身
  - frame, 边框, 中框
Build quality:
  - build, build quality, workmanship, 做工
  - quality, 质量, 品质
  - quality control, QC, 品控
  - durability, 耐用性
  - reliability, 可靠性
  - material, 材质, 用料
  - texture, finish, 质感
  - hinge, 铰链
  - paint, 车漆
Comfort:
  - comfort, 舒适度, 舒适性
  - feel, hand feel, 手感
  - fit
  - ergonomics
  - seat, 座椅
  - space, legroom, leg room, 空间
  - interior, cabin, 内饰
  - cushioning
Ease of use:
  - ease of use, usability, 易用性
  - setup, installation, 安装
  - control, 操作
  - button, 按键, 按钮
  - keyboard, 键盘
  - trackpad, touchpad, 触控板
  - controller, 手柄
  - remote, remote control, 遥控器
  - fingerprint, 指纹
  - instructions, manual, 说明书
Price:
  - price, pricing, cost, price tag, 价格, 定价, 价位, 售价
  - value, value for money, cost performance, 性价比
  - subscription, 订阅
  - fee, 费用, 收费
  - bill, billing, 账单
  - discount, 折扣, 优惠
Service:
  - service, 服务
  - support, customer service, customer support, tech support, 客服
  - after-sales, after-sales service, 售后, 售后服务
  - warranty, 保修
  - staff, employee, 员工, 店员, 服务员
  - refund, 退款
  - return, 退货
  - repair, 维修
  - dealer, dealership, 经销商
Delivery:
  - delivery, shipping, 物流, 快递, 配送, 发货
  - packaging, 包装
  - order, 订单
Driving:
  - handling, 操控
  - ride, 乘坐
  - driving, 驾驶
  - engine, 发动机
  - brake, braking, 刹车
  - suspension, 悬挂, 悬架
  - chassis, 底盘
  - steering, 转向
  - transmission, gearbox, 变速箱
  - acceleration, 加速, 动力
  - fuel economy, mpg, gas mileage, 油耗
  - tire, tyre, 轮胎
  - driver assist, 智驾, 辅助驾驶
Food and drink:
  - food, 食物, 菜品
  - taste, flavor, flavour, 味道, 口味, 口感
  - portion, 分量
  - drink, 饮料, 饮品
  - coffee, 咖啡
  - tea, 茶, 奶茶
  - breakfast, 早餐
  - dessert, 甜品
  - chicken, 鸡肉
Place:
  - location, 位置
  - room, 房间
  - atmosphere, ambience, 环境, 氛围
  - cleanliness, hygiene, 卫生
  - scenery, 风景, 景色
  - pool, 泳池
  - bathroom, 卫生间
  - parking, 停车
Story and cast:
  - story, plot, storyline, 剧情, 故事
  - writing, script, 剧本
  - character, 角色, 人物
  - acting, 演技
  - cast, actor, 演员
  - ending, 结局
  - dialogue, 台词
  - pacing, 节奏
  - episode
Visuals:
  - visuals, graphics, 画面
  - special effects, CGI, VFX, 特效
  - art style, 美术, 画风
  - cinematography
Gameplay:
  - gameplay, 玩法
  - combat, 战斗
  - multiplayer, 联机
  - level design, 关卡
  - quest, mission, 任务
  - campaign
  - boss
  - matchmaking, 匹配
  - weapon, 武器
